package io.github.repeatguard.chaos;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What one fault did.
 *
 * @param doubleRuns the runs past an order's first, by cause
 * @param failures each promise that was broken
 */
record Row(
    String store,
    String fault,
    Tally tally,
    Map<String, Integer> doubleRuns,
    List<String> failures) {
  static final String HEADER =
      """
      | Store | Fault | Requests | Store errors | Slowest call | Longest wait | Double runs | Result |
      |---|---|--:|--:|--:|--:|---|---|\
      """;

  /** A call asks the store at most three times, and each must end within 10 s. */
  private static final long HANG_MILLIS = 30_000;

  static Row broken(String store, String fault, String failure) {
    return new Row(store, fault, Tally.NONE, Map.of(), List.of(failure));
  }

  /** Judges a round by the ledger. Its orders have all been reported as done. */
  static Row of(
      String store, Fault fault, Traffic.Round round, Map<Integer, List<Ledger.Charge>> charges) {
    Map<String, Integer> doubleRuns = new TreeMap<>();
    int uncharged = 0;
    for (int order = round.from(); order < round.to(); order++) {
      List<Ledger.Charge> runs = charges.getOrDefault(order, List.of());
      if (runs.isEmpty()) {
        uncharged++;
      }
      for (int i = 1; i < runs.size(); i++) {
        String cause =
            runs.get(i - 1).confirmed()
                ? "the store forgot a confirmed run"
                : "the store lost the key before the run was confirmed";
        doubleRuns.merge(cause, 1, Integer::sum);
      }
    }
    List<String> failures = new ArrayList<>();
    if (!doubleRuns.isEmpty() && !fault.forgets()) {
      failures.add("a fault of the store caused a double run");
    }
    if (uncharged > 0) {
      failures.add("orders that count as done and never ran: " + uncharged);
    }
    if (round.tally().slowestCall() > HANG_MILLIS) {
      failures.add("a caller hung");
    }
    return new Row(store, fault.name(), round.tally(), doubleRuns, failures);
  }

  /** Adds to a run's other failures what the rows of each payment show. */
  static Row ofPayments(
      String store,
      String fault,
      Tally tally,
      Map<Integer, List<String>> rows,
      List<String> others) {
    int extraRows = rows.values().stream().mapToInt(receipts -> receipts.size() - 1).sum();
    if (extraRows == 0) {
      return new Row(store, fault, tally, Map.of(), others);
    }
    List<String> failures = new ArrayList<>(others);
    failures.add("a payment has more than one row");
    return new Row(store, fault, tally, Map.of("a second row", extraRows), failures);
  }

  String markdown() {
    String causes =
        doubleRuns.entrySet().stream()
            .map(cause -> String.format(Locale.ROOT, "%,d: %s", cause.getValue(), cause.getKey()))
            .collect(Collectors.joining("; "));
    return String.format(
        Locale.ROOT,
        "| %s | %s | %,d | %,d | %.1f s | %.1f s | %s | %s |",
        store,
        fault,
        tally.requests(),
        tally.storeErrors(),
        tally.slowestCall() / 1000.0,
        tally.longestWait() / 1000.0,
        causes.isEmpty() ? "0" : causes,
        result());
  }

  private String result() {
    if (!failures.isEmpty()) {
      return "FAILED: " + String.join("; ", failures);
    }
    return doubleRuns.isEmpty() ? "held" : "known limit";
  }
}
