package io.github.repeatguard.testsupport;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Temporary folders, which go when the JVM ends, however it ends. */
public final class Scratch {
  private Scratch() {}

  /** Creates an empty folder whose name starts with {@code name}. */
  public static Path folder(String name) {
    return Unchecked.get(() -> Files.createTempDirectory(Reaper.INSTANCE.root(), name + "-"));
  }

  static void delete(Path folder) {
    if (!Files.exists(folder)) {
      return;
    }
    Unchecked.run(
        () -> {
          try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
              Files.deleteIfExists(path);
            }
          }
        });
  }
}
