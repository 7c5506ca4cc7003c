package io.github.repeatguard.demo;

import io.github.repeatguard.spi.StoreUrl;
import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Scratch;
import io.github.repeatguard.testsupport.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/** Sends two JVMs the same orders, with and without the guard, and then kills each of them. */
public final class Demo {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String ROW = "  %-10s %7s %9s %8s %15s%n";

  private final Ledger ledger;
  private final Checkout checkout;
  private final ChildJvm.Builder workers;
  private final ChildJvm first;
  private final ChildJvm second;

  private Demo(
      Ledger ledger, Checkout checkout, ChildJvm.Builder workers, ChildJvm first, ChildJvm second) {
    this.ledger = ledger;
    this.checkout = checkout;
    this.workers = workers;
    this.first = first;
    this.second = second;
  }

  /** Exits with 0 if each guarded order was charged once, 2 on a bad command line, and else 1. */
  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> arguments = List.of(args);
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.print(Options.USAGE);
      return;
    }
    try {
      System.exit(run(Options.parse(arguments)) ? 0 : 1);
    } catch (IllegalArgumentException e) {
      System.err.print(e.getMessage() + "\n\n" + Options.USAGE);
      System.exit(2);
    } catch (IllegalStateException | SQLException e) {
      System.err.println("The demo cannot go on: " + e.getMessage());
      System.exit(1);
    }
  }

  private static boolean run(Options options)
      throws IOException, InterruptedException, SQLException {
    String given = options.url();
    String url = given != null ? given : Store.H2.url();
    System.out.printf(
        "Starting two worker JVMs on %s%s%n",
        given != null ? StoreUrl.redact(url) : "an embedded H2 database",
        options.provider().isEmpty() ? "" : ", with the " + options.provider() + " provider");

    Ledger ledger = new Ledger(Files.createFile(Scratch.folder("demo").resolve("ledger")));
    // A namespace of its own and a short window keep the demo out of the way on a store in use.
    ChildJvm.Builder worker =
        ChildJvm.of(Worker.class, ledger.file().toString())
            .environment("REPEATGUARD_URL", url)
            .environment("REPEATGUARD_PROVIDER", options.provider())
            .environment(
                "REPEATGUARD_NAMESPACE", "demo-" + UUID.randomUUID().toString().substring(24))
            .environment("REPEATGUARD_ID_WINDOW", "120s");
    Checkout checkout = new Checkout.Elsewhere(ledger);
    // The demo makes no table of its own in somebody's database.
    if (given == null) {
      Checkout.InDatabase inDatabase = new Checkout.InDatabase(url);
      inDatabase.createTable();
      worker.environment(Worker.DATABASE, url);
      checkout = inDatabase;
    }
    try (ChildJvm first = worker.start();
        ChildJvm second = worker.start()) {
      return new Demo(ledger, checkout, worker, first, second).show();
    }
  }

  private boolean show() throws IOException, InterruptedException, SQLException {
    answer(first);
    answer(second);
    System.out.printf("Both get every order twice, all at once.%n%n");
    System.out.printf(ROW, "", "orders", "requests", "charges", "extra charges");
    burst("unguarded");
    boolean burstHeld = burst("guarded");
    boolean retryHeld = crashBeforeCharge();
    boolean receiptHeld = crashAfterCharge();
    boolean held = burstHeld && retryHeld && receiptHeld;
    System.out.println(
        held
            ? "\nEach guarded order was charged once."
            : "\nFAILED: not every guarded order was charged once. Can two JVMs share this store?");
    return held;
  }

  /** Prints a row, and returns whether each order was charged once. */
  private boolean burst(String batch) throws IOException {
    first.send(batch);
    second.send(batch);
    int requests = Integer.parseInt(answer(first)) + Integer.parseInt(answer(second));
    Map<String, Long> byOrder = ledger.charges(batch);
    long charges = byOrder.values().stream().mapToLong(Long::longValue).sum();
    System.out.printf(ROW, batch, Worker.ORDERS, requests, charges, charges - byOrder.size());
    return byOrder.size() == Worker.ORDERS && charges == Worker.ORDERS;
  }

  private boolean crashBeforeCharge() throws IOException, InterruptedException {
    if (!ask(first, "stall").equals("holding")) {
      return false;
    }
    System.out.printf(
        "%nWorker 1 takes one more order, with a lease of %d s, and has not charged it yet.%n",
        Worker.SHORT_LEASE.toSeconds());
    first.kill();
    long killed = System.nanoTime();
    System.out.println("Worker 1 is killed (SIGKILL). The client retries on worker 2:\n");
    String outcome = retry(killed);
    while (outcome.equals("InProgress") && System.nanoTime() - killed < PATIENCE.toNanos()) {
      Thread.sleep(1000);
      outcome = retry(killed);
    }
    return retry(killed).equals("AlreadyDone") && lateCharges() == 1;
  }

  private boolean crashAfterCharge() throws IOException, InterruptedException, SQLException {
    try (ChildJvm third = workers.start()) {
      if (!ask(second, "pay-and-stall").equals("charged")) {
        return false;
      }
      System.out.printf(
          checkout instanceof Checkout.InDatabase
              ? "%nWorker 2 commits a last charge, with its key in the same transaction: %s.%n"
              : "%nWorker 2 makes a last charge outside the store, which has no record of it yet: %s.%n",
          String.join(", ", checkout.receipts()));
      answer(third);
      second.kill();
      long killed = System.nanoTime();
      System.out.println(
          "Worker 2 is killed (SIGKILL) before it answers. The client retries on a new worker:\n");
      while (true) {
        String outcome = ask(third, "pay");
        List<String> receipts = checkout.receipts();
        print(killed, outcome, receipts.size());
        if (!outcome.equals("InProgress") || System.nanoTime() - killed > PATIENCE.toNanos()) {
          return receipts.size() == 1 && outcome.equals("Replayed " + receipts.get(0));
        }
        Thread.sleep(1000);
      }
    }
  }

  private String retry(long killed) throws IOException {
    String outcome = ask(second, "retry");
    print(killed, outcome, lateCharges());
    return outcome;
  }

  private static void print(long killed, String outcome, long charges) {
    double seconds = (System.nanoTime() - killed) / 1e9;
    System.out.printf(
        Locale.ROOT, "  after %.1f s  %-11s  charges: %d%n", seconds, outcome, charges);
  }

  private long lateCharges() throws IOException {
    return ledger.charges("late-order").getOrDefault("late-order", 0L);
  }

  private static String ask(ChildJvm worker, String command) {
    worker.send(command);
    return answer(worker);
  }

  private static String answer(ChildJvm worker) {
    String line = worker.nextLine(PATIENCE);
    if (line.startsWith(Worker.FAILED)) {
      throw new IllegalStateException(line.substring(Worker.FAILED.length()));
    }
    return line;
  }
}
