package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.LocalServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Strikes a payment service with faults at random moments. Afterwards each payment must have one
 * row, and each receipt must name that row.
 */
final class PaymentTrial {
  static final String NAME = "payments in transactions";

  private static final int REQUESTS_PER_FAULT = 500;

  private enum Strike {
    KILLS(4),
    PAUSES(5),
    DROPPED_COMMIT_ANSWERS(9),
    DATABASE_CRASHES(2);

    /** The faults that need a restart take longest, so they come less often. */
    final int inTwenty;

    Strike(int inTwenty) {
      this.inTwenty = inTwenty;
    }
  }

  private final LocalServer database;
  private final Payers payers = new Payers();
  private final List<CashierLink> cashiers = new ArrayList<>();
  private final Random random = new Random();

  private PaymentTrial(LocalServer database) {
    this.database = database;
  }

  static Row run(String store, LocalServer database, int requests) throws Exception {
    PaymentLedger.create(database.url());
    PaymentTrial trial = new PaymentTrial(database);
    List<Strike> strikes = trial.plan((requests - 1) / REQUESTS_PER_FAULT + 1);
    try {
      trial.serveThrough(strikes);
    } finally {
      trial.cashiers.forEach(CashierLink::close);
    }
    Payers payers = trial.payers;
    return judge(store, describe(strikes), payers, PaymentLedger.rows(database.url()));
  }

  /** Compares what the payers were told with the receipts in each payment's rows. */
  static Row judge(String store, String fault, Payers payers, Map<Integer, List<String>> rows) {
    int extraRows = rows.values().stream().mapToInt(receipts -> receipts.size() - 1).sum();
    int falseReceipts = 0;
    for (Map.Entry<Integer, Set<String>> given : payers.receipts().entrySet()) {
      List<String> real = rows.getOrDefault(given.getKey(), List.of());
      falseReceipts += (int) given.getValue().stream().filter(r -> !real.contains(r)).count();
    }
    List<String> failures = new ArrayList<>(payers.surprises());
    if (extraRows > 0) {
      failures.add("a payment has more than one row");
    }
    if (falseReceipts > 0) {
      failures.add("receipts that name no row: " + falseReceipts);
    }
    Map<String, Integer> doubleRuns = extraRows == 0 ? Map.of() : Map.of("a second row", extraRows);
    return new Row(store, fault, payers.tally(), doubleRuns, failures);
  }

  /** Returns at least one fault of each kind, in a random order. */
  private List<Strike> plan(int faults) {
    List<Strike> strikes = new ArrayList<>();
    for (Strike strike : Strike.values()) {
      strikes.addAll(Collections.nCopies((faults * strike.inTwenty + 19) / 20, strike));
    }
    Collections.shuffle(strikes, random);
    return strikes;
  }

  private void serveThrough(List<Strike> strikes) throws Exception {
    for (int i = 0; i < Traffic.WORKERS; i++) {
      cashiers.add(new CashierLink(database, payers));
    }
    for (int i = 0; i < strikes.size(); i++) {
      for (CashierLink cashier : cashiers) {
        Patience.until("a cashier is ready", cashier::isReady);
      }
      payers.allow(REQUESTS_PER_FAULT);
      // The fault finds requests on their way, and more follow while it lasts.
      payers.awaitLeft(random.nextInt(REQUESTS_PER_FAULT / 4, REQUESTS_PER_FAULT * 3 / 4));
      inject(strikes.get(i), cashiers.get(random.nextInt(cashiers.size())));
      if ((i + 1) % 20 == 0) {
        System.err.printf("  %d faults, %,d receipts%n", i + 1, payers.tally().requests());
      }
    }
    Patience.until("every request has a receipt", payers::allHaveReceipts);
  }

  private void inject(Strike strike, CashierLink victim) throws InterruptedException {
    switch (strike) {
      case KILLS -> victim.kill();
      case PAUSES -> victim.pause(random.nextLong(2 * Cashier.LEASE.toMillis()));
      case DATABASE_CRASHES -> database.restart();
      case DROPPED_COMMIT_ANSWERS -> {
        int before = payers.commitAnswersDropped();
        victim.dropACommitAnswer();
        Patience.until(
            "a commit's answer is dropped",
            () -> {
              payers.awaitLeft(0);
              payers.allow(20);
              return payers.commitAnswersDropped() > before;
            });
      }
    }
  }

  private static String describe(List<Strike> strikes) {
    return Stream.of(Strike.values())
        .map(kind -> Collections.frequency(strikes, kind) + " " + kind.name().replace('_', ' '))
        .collect(Collectors.joining(", ", NAME + ": ", ""))
        .toLowerCase(Locale.ROOT);
  }
}
