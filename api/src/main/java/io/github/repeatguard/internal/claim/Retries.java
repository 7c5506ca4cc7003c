package io.github.repeatguard.internal.claim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** Repeats a failed clean-up in the background while it still matters. */
final class Retries {
  /** In an outage every refused call leaves a release, whose entry would expire anyway. */
  private static final int MAX_RELEASES = 10_000;

  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(10);
  private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(500);

  private final Store store;
  private final AtomicInteger releases = new AtomicInteger();

  Retries(Store store) {
    this.store = store;
  }

  /** Runs {@code step} until it succeeds or the time is up, and then {@code ended}. */
  void complete(Function<Route, CompletableFuture<?>> step, Duration time, Runnable ended) {
    start(store.background, step, time, ended);
  }

  /** Runs {@code step} until it succeeds or the time is up, unless too many do already. */
  void release(Function<Route, CompletableFuture<?>> step, Duration time) {
    if (releases.get() < MAX_RELEASES) {
      releases.incrementAndGet();
      start(store.background(Work.RELEASE, () -> true), step, time, releases::decrementAndGet);
    }
  }

  private void start(
      Route route, Function<Route, CompletableFuture<?>> step, Duration time, Runnable ended) {
    long until = store.scheduler.nanoTime() + time.toNanos();
    attempt(() -> step.apply(route), until, FIRST_PAUSE, ended);
  }

  private void attempt(
      Supplier<CompletableFuture<?>> step, long until, long pause, Runnable ended) {
    Runnable again = () -> attempt(step, until, Math.min(2 * pause, LONGEST_PAUSE), ended);
    var unused =
        step.get()
            .whenComplete(
                (answer, failure) -> {
                  if (failure == null || store.scheduler.nanoTime() + pause - until >= 0) {
                    ended.run();
                  } else {
                    var unusedTimer = store.scheduler.schedule(again, pause);
                  }
                });
  }
}
