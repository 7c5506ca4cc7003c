package io.github.repeatguard.testsupport;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Finds the programs that tests run. */
final class Programs {
  private static final String SETTING = "REPEATGUARD_TEST_PATH";

  private Programs() {}

  static String ofJdk(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Returns one of the named programs from the first folder that has any. */
  static Path find(String install, String... names) {
    return folders().stream()
        .flatMap(folder -> Stream.of(names).map(folder::resolve))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "Cannot find %s. Install %s, or name its folder in %s, or run scripts/test."
                        .formatted(names[0], install, SETTING)));
  }

  private static List<Path> folders() {
    List<Path> folders = new ArrayList<>();
    for (String variable : List.of(SETTING, "PATH")) {
      Arrays.stream(System.getenv().getOrDefault(variable, "").split(File.pathSeparator))
          .filter(folder -> !folder.isBlank())
          .forEach(folder -> folders.add(Path.of(folder).toAbsolutePath()));
    }
    // Debian keeps these servers off a user's PATH.
    folders.add(Path.of("/usr/sbin"));
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    if (versions != null) {
      Stream.of(versions)
          .sorted(Comparator.reverseOrder())
          .forEach(version -> folders.add(version.toPath().resolve("bin")));
    }
    return folders;
  }
}
