package io.github.repeatguard.chaos;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The side effects, in files that all JVMs append to. It owes nothing to the store under test. */
record Ledger(Path folder) {
  /** One run of an order's action, and whether the guard then called it confirmed. */
  record Charge(String run, boolean confirmed) {}

  void charge(int order, String run) throws IOException {
    append("charges", order + " " + run);
  }

  void unconfirmed(String run) throws IOException {
    append("unconfirmed", run);
  }

  /** Charges unless the order has seen a larger token, as a fenced resource does. */
  boolean chargeFenced(int order, String run, long token) throws IOException {
    try (RandomAccessFile fence = new RandomAccessFile(folder + "/fence-" + order, "rw")) {
      // Closing the file gives the lock back.
      fence.getChannel().lock();
      if (fence.length() > 0 && fence.readLong() > token) {
        return false;
      }
      fence.seek(0);
      fence.writeLong(token);
      charge(order, run);
      return true;
    }
  }

  /** Returns the charges of each order, oldest first. */
  Map<Integer, List<Charge>> charges() throws IOException {
    Set<String> unconfirmed = Set.copyOf(lines("unconfirmed"));
    Map<Integer, List<Charge>> byOrder = new HashMap<>();
    for (String line : lines("charges")) {
      String[] words = line.split(" ", 2);
      byOrder
          .computeIfAbsent(Integer.valueOf(words[0]), order -> new ArrayList<>())
          .add(new Charge(words[1], !unconfirmed.contains(words[1])));
    }
    return byOrder;
  }

  private void append(String file, String line) throws IOException {
    Files.writeString(folder.resolve(file), line + "\n", US_ASCII, CREATE, APPEND);
  }

  private List<String> lines(String file) throws IOException {
    return Files.exists(folder.resolve(file))
        ? Files.readAllLines(folder.resolve(file))
        : List.of();
  }
}
