package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.ChildJvm;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Sends the workers duplicated orders. Orders are numbered from 0, and no number is used twice. */
final class Traffic {
  static final int WORKERS = 3;

  /** Each worker gets every order at once, and one of them gets it again after the fault. */
  static final int REQUESTS_PER_ORDER = WORKERS + 1;

  private static final int STRIDE = 100;

  /** The orders from {@code from} up to {@code to}, and what their callers went through. */
  record Round(int from, int to, Tally tally) {}

  private final List<ChildJvm> workers;
  private int next;

  Traffic(List<ChildJvm> workers) {
    this.workers = workers;
  }

  int newOrder() {
    return next++;
  }

  /** Sends at least {@code orders} new orders, from before the fault begins until it is over. */
  Round during(Fault fault, int orders) throws InterruptedException, ExecutionException {
    int from = next;
    Tally tally = Tally.NONE;
    do {
      tally = tally.plus(stride());
    } while (next - from < orders / 4);

    FutureTask<Boolean> injection =
        new FutureTask<>(
            () -> {
              fault.injection().run();
              return true;
            });
    Thread injector = new Thread(injection, fault.name());
    injector.setDaemon(true);
    // The fault strikes while a stride is on its way.
    sendStride();
    injector.start();
    try {
      tally = tally.plus(collect());
      while (!injection.isDone() || next - from < orders) {
        if (next - from >= orders) {
          // The count is reached, so leave the processors to the store's recovery.
          Thread.sleep(200);
        }
        tally = tally.plus(stride());
      }
      injection.get();
    } finally {
      injection.cancel(true);
    }
    // New keys must work on the mended store, and old ones must still be known there.
    tally = tally.plus(stride());
    return new Round(from, next, tally.plus(settle(from, next)));
  }

  private Tally stride() {
    sendStride();
    return collect();
  }

  /** The workers stay in step, so that they race for the same keys. */
  private void sendStride() {
    workers.forEach(worker -> Commands.send(worker, "request", next, next + STRIDE));
    next += STRIDE;
  }

  private Tally settle(int from, int to) {
    Tally tally = Tally.NONE;
    int share = 10 * STRIDE;
    for (int start = from; start < to; ) {
      for (ChildJvm worker : workers) {
        Commands.send(worker, "settle", start, Math.min(start + share, to));
        start += share;
      }
      tally = tally.plus(collect());
    }
    return tally;
  }

  private Tally collect() {
    return workers.stream().map(Commands::answer).map(Tally::parse).reduce(Tally.NONE, Tally::plus);
  }
}
