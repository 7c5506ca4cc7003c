package io.github.repeatguard.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/** One server of a shop. It answers each line of standard input with one line. */
final class Worker {
  static final int ORDERS = 200;
  static final Duration SHORT_LEASE = Duration.ofSeconds(3);
  static final String FAILED = "failed: ";

  /** The environment variable with the URL of the shop's database, if the guard uses it too. */
  static final String DATABASE = "REPEATGUARD_DEMO_DATABASE";

  private final RepeatGuard guard;
  private final Ledger ledger;
  private final Checkout checkout;

  private Worker(RepeatGuard guard, Ledger ledger) {
    this.guard = guard;
    this.ledger = ledger;
    String database = System.getenv(DATABASE);
    this.checkout =
        database == null ? new Checkout.Elsewhere(ledger) : new Checkout.InDatabase(database);
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    try (RepeatGuard guard = RepeatGuard.create()) {
      guard.ping();
      System.out.println("ready");
      Worker worker = new Worker(guard, new Ledger(Path.of(args[0])));
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        System.out.println(worker.obey(line));
      }
    } catch (ExecutionException | SQLException | RuntimeException e) {
      System.out.println(FAILED + String.valueOf(e.getMessage()).replace('\n', ' '));
    }
  }

  private Object obey(String command)
      throws IOException, InterruptedException, ExecutionException, SQLException {
    return switch (command) {
      case "unguarded", "guarded" -> burst(command);
      case "stall" -> stall("late-order");
      case "retry" -> guarded("late-order").getClass().getSimpleName();
      case "pay-and-stall" -> describe(checkout.pay(guard, Worker::stallOnceCharged));
      case "pay" -> describe(checkout.pay(guard, () -> {}));
      default -> throw new IllegalArgumentException("Unknown command " + command);
    };
  }

  private static String describe(Outcome<String> outcome) {
    return outcome.getClass().getSimpleName()
        + (outcome instanceof Outcome.Replayed<String> replayed ? " " + replayed.value() : "");
  }

  private static void stallOnceCharged() {
    System.out.println("charged");
    while (true) {
      LockSupport.park();
    }
  }

  private Outcome<Void> guarded(String order) throws IOException {
    return guard.tryRun(Key.id("charge", order), () -> ledger.charge(order));
  }

  /** Handles each order twice, as after a double click, and returns the number of requests. */
  private int burst(String batch) throws InterruptedException, ExecutionException {
    List<Callable<Object>> requests = new ArrayList<>();
    for (int i = 0; i < 2 * ORDERS; i++) {
      String order = batch + "-" + i / 2;
      requests.add(() -> batch.equals("guarded") ? guarded(order) : unguarded(order));
    }
    ExecutorService threads = Executors.newFixedThreadPool(16);
    try {
      for (Future<Object> request : threads.invokeAll(requests)) {
        request.get();
      }
    } finally {
      threads.shutdown();
    }
    return requests.size();
  }

  private String unguarded(String order) throws IOException {
    ledger.charge(order);
    return order;
  }

  /** Takes the key, and gets stuck before the charge. */
  private Outcome<Void> stall(String order) throws InterruptedException {
    return guard
        .with(policy -> policy.withLease(SHORT_LEASE))
        .tryRun(
            Key.id("charge", order),
            () -> {
              System.out.println("holding");
              Thread.sleep(Long.MAX_VALUE);
            });
  }
}
