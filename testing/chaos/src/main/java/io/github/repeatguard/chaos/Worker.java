package io.github.repeatguard.chaos;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** One JVM of an application, with one guard on the default policy for its whole life. */
final class Worker {
  static final int THREADS = 16;
  static final Duration SHORT_LEASE = Duration.ofSeconds(3);

  private final RepeatGuard guard = RepeatGuard.create();
  private final ExecutorService callers = Executors.newFixedThreadPool(THREADS);
  private final long pid = ProcessHandle.current().pid();
  private final AtomicLong runs = new AtomicLong();
  private final Ledger ledger;

  // Only the main thread touches this.
  private final Map<Integer, Held> held = new HashMap<>();

  private record Held(Claim<Void> claim, long fencingToken) {}

  private Worker(Ledger ledger) {
    this.ledger = ledger;
  }

  public static void main(String[] args) throws Exception {
    Worker worker = new Worker(new Ledger(Path.of(args[0])));
    try {
      Patience.until("the store answers", worker::ping);
      System.out.println("ready");
      Commands.serve(worker::obey);
    } finally {
      worker.callers.shutdownNow();
    }
  }

  private boolean ping() {
    guard.ping();
    return true;
  }

  private Object obey(List<String> words) throws Exception {
    int order = Integer.parseInt(words.get(1));
    return switch (words.get(0)) {
      case "request" -> requestAll(order, Integer.parseInt(words.get(2)), false);
      case "settle" -> requestAll(order, Integer.parseInt(words.get(2)), true);
      case "hold" -> hold(order, false);
      case "hold-at-most-once" -> hold(order, true);
      case "retry" -> retry(order).getClass().getSimpleName();
      case "charge" -> charge(order, newRun());
      case "charge-fenced" -> ledger.chargeFenced(order, newRun(), held(order).fencingToken());
      case "complete" -> held(order).claim().complete().confirmed();
      default -> throw new IllegalArgumentException("Unknown command " + words);
    };
  }

  private Tally requestAll(int from, int to, boolean untilDone) throws Exception {
    List<Callable<Tally>> requests = new ArrayList<>();
    for (int i = from; i < to; i++) {
      int order = i;
      requests.add(() -> request(order, untilDone));
    }
    Tally total = Tally.NONE;
    for (Future<Tally> request : callers.invokeAll(requests)) {
      total = total.plus(request.get());
    }
    return total;
  }

  /** Retries as a client does on a 503, and if {@code untilDone}, on a 409 too. */
  private Tally request(int order, boolean untilDone) throws Exception {
    long start = System.nanoTime();
    long errors = 0;
    long slowest = 0;
    while (true) {
      long sent = System.nanoTime();
      boolean answered = false;
      try {
        answered = call(order).isDone() || !untilDone;
      } catch (StoreException e) {
        if (errors++ % 50 == 0) {
          System.err.println("Order " + order + ": " + e.getMessage());
        }
      }
      slowest = Math.max(slowest, millisSince(sent));
      if (answered) {
        return new Tally(1, errors, slowest, millisSince(start));
      }
      Thread.sleep(200);
    }
  }

  /** Calls until the order is no longer in progress. */
  private Outcome<String> retry(int order) throws Exception {
    Outcome<String> outcome = call(order);
    while (outcome instanceof Outcome.InProgress) {
      Thread.sleep(100);
      outcome = call(order);
    }
    return outcome;
  }

  private Outcome<String> call(int order) throws Exception {
    Outcome<String> outcome =
        guard.tryRun(
            key(order),
            () -> {
              String run = charge(order, newRun());
              // Work takes time, so that a fault finds keys that are held.
              Thread.sleep(1);
              return run;
            });
    if (outcome instanceof Outcome.Ran<String> ran && !ran.confirmed()) {
      ledger.unconfirmed(ran.value());
    }
    return outcome;
  }

  /** Takes the key on a short lease as soon as it is free, and keeps it. */
  private String hold(int order, boolean atMostOnce) throws InterruptedException {
    RepeatGuard brief =
        guard.with(policy -> policy.withLease(SHORT_LEASE).withAtMostOnce(atMostOnce));
    Patience.until(
        "order " + order + " is free",
        () -> {
          if (brief.tryAcquire(key(order)) instanceof Claim<Void> claim) {
            try {
              held.put(order, new Held(claim, claim.fencingToken()));
            } catch (RuntimeException e) {
              claim.close();
              throw e;
            }
          }
          return held.containsKey(order);
        });
    return "holding";
  }

  private Held held(int order) {
    return requireNonNull(held.get(order));
  }

  private String charge(int order, String run) throws IOException {
    ledger.charge(order, run);
    return run;
  }

  private String newRun() {
    return pid + "-" + runs.incrementAndGet();
  }

  private static Key key(int order) {
    return Key.id("charge", order);
  }

  private static long millisSince(long nanos) {
    return (System.nanoTime() - nanos) / 1_000_000;
  }
}
