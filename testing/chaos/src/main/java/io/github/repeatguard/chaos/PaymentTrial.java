package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.LocalServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Strikes a payment service with faults at random moments. Afterwards each payment must have one
 * row, and each receipt must name that row.
 */
final class PaymentTrial {
  static final String NAME = "payments in transactions";

  private static final int REQUESTS_PER_FAULT = 500;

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
    List<Strike> strikes = Strike.plan(trial.strikes(), (requests - 1) / REQUESTS_PER_FAULT + 1);
    try {
      trial.serveThrough(strikes);
    } finally {
      trial.cashiers.forEach(CashierLink::close);
    }
    Payers payers = trial.payers;
    return judge(
        store, NAME + ": " + Strike.describe(strikes), payers, PaymentLedger.rows(database.url()));
  }

  /** Compares what the payers were told with the receipts in each payment's rows. */
  static Row judge(String store, String fault, Payers payers, Map<Integer, List<String>> rows) {
    int falseReceipts = 0;
    for (Map.Entry<Integer, Set<String>> given : payers.receipts().entrySet()) {
      List<String> real = rows.getOrDefault(given.getKey(), List.of());
      falseReceipts += (int) given.getValue().stream().filter(r -> !real.contains(r)).count();
    }
    List<String> failures = new ArrayList<>(payers.surprises());
    if (falseReceipts > 0) {
      failures.add("receipts that name no row: " + falseReceipts);
    }
    return Row.ofPayments(store, fault, payers.tally(), rows, failures);
  }

  /** The faults that need a restart take longest, so they come less often. */
  private List<Strike> strikes() {
    return List.of(
        new Strike("kill", 4, () -> victim().kill()),
        new Strike("pause", 5, () -> victim().pause(random.nextLong(2 * Cashier.LEASE.toMillis()))),
        new Strike("dropped commit answer", 9, this::dropACommitAnswer),
        new Strike("database crash", 2, database::restart));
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
      strikes.get(i).injection().run();
      if ((i + 1) % 20 == 0) {
        System.err.printf("  %d faults, %,d receipts%n", i + 1, payers.tally().requests());
      }
    }
    Patience.until("every request has a receipt", payers::allHaveReceipts);
  }

  private CashierLink victim() {
    return cashiers.get(random.nextInt(cashiers.size()));
  }

  private void dropACommitAnswer() throws InterruptedException {
    int before = payers.commitAnswersDropped();
    victim().dropACommitAnswer();
    Patience.until(
        "a commit's answer is dropped",
        () -> {
          payers.awaitLeft(0);
          payers.allow(20);
          return payers.commitAnswersDropped() > before;
        });
  }
}
