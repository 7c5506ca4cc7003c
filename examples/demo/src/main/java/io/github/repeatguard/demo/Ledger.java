package io.github.repeatguard.demo;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The side effect: a file that gets a line for each charge, from whichever JVM made it. */
record Ledger(Path file) {
  void charge(String order) throws IOException {
    Files.writeString(file, order + "\n", APPEND);
  }

  /** Counts the charges of each order whose name starts with {@code batch}. */
  Map<String, Long> charges(String batch) throws IOException {
    return lines(batch).stream().collect(groupingBy(order -> order, counting()));
  }

  List<String> lines(String prefix) throws IOException {
    return Files.readAllLines(file).stream().filter(line -> line.startsWith(prefix)).toList();
  }
}
