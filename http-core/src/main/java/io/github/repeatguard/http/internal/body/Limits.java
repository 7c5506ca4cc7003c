package io.github.repeatguard.http.internal.body;

import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.internal.refusal.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How much of a request a filter takes, and where it keeps it.
 *
 * @param spillDirectory null for the web stack's own temporary directory
 */
public record Limits(long maxBodySize, @Nullable Path spillDirectory) {
  public static long checked(String name, long bytes, long most) {
    if (bytes < 1 || bytes > most) {
      throw new IllegalArgumentException(
          name + " must be from 1 to " + most + " bytes, but is " + bytes);
    }
    return bytes;
  }

  public static Path checked(Path directory) {
    if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
      throw new IllegalArgumentException(
          "The spill directory " + directory + " must exist and be writable");
    }
    return directory;
  }

  /** Refuses a body of this size if it is over the limit. */
  public void checkBody(long size) {
    if (size > maxBodySize) {
      throw new RefusedException(Problem.TOO_LARGE);
    }
  }

  /** Creates a file that only this process's user can read. */
  Path newSpillFile(@Nullable Path temporary) throws IOException {
    Path directory = spillDirectory;
    if (directory == null) {
      // A cleaner of old files may have removed the web stack's directory.
      boolean exists = temporary != null && Files.isDirectory(temporary);
      directory = exists ? temporary : Path.of(System.getProperty("java.io.tmpdir"));
    }
    return Files.createTempFile(directory, "repeatguard-", ".body");
  }
}
