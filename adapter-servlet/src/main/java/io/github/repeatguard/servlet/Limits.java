package io.github.repeatguard.servlet;

import jakarta.servlet.ServletContext;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** How much of a request the filter takes, and where it keeps it. */
record Limits(long maxBodySize, long maxFormSize, @Nullable Path spillDirectory) {
  static long checked(String name, long bytes, long most) {
    if (bytes < 1 || bytes > most) {
      throw new IllegalArgumentException(
          name + " must be from 1 to " + most + " bytes, but is " + bytes);
    }
    return bytes;
  }

  static Path checked(Path directory) {
    if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
      throw new IllegalArgumentException(
          "The spill directory " + directory + " must exist and be writable");
    }
    return directory;
  }

  void checkBody(long size) {
    if (size > maxBodySize) {
      throw new RefusedException(Refusal.TOO_LARGE);
    }
  }

  /** Creates a file that only this process's user can read. */
  Path newSpillFile(ServletContext context) throws IOException {
    Path directory = spillDirectory;
    if (directory == null) {
      directory =
          context.getAttribute(ServletContext.TEMPDIR) instanceof File own && own.isDirectory()
              ? own.toPath()
              : Path.of(System.getProperty("java.io.tmpdir"));
    }
    return Files.createTempFile(directory, "repeatguard-", ".body");
  }
}
