package io.github.repeatguard;

import io.github.repeatguard.Scheduler.Work;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Repeats a failed clean-up in the background while it still matters. */
final class Retries {
  /** In an outage every refused call leaves a release, whose entry would expire anyway. */
  static final int MAX_RELEASES = 10_000;

  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(500);

  private final Scheduler scheduler;
  private final AtomicInteger releases = new AtomicInteger();

  Retries(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Runs {@code step} until it returns or the time is up, and then {@code ended}. */
  void complete(Runnable step, long forNanos, Runnable ended) {
    attempt(Work.SETTLING, step, scheduler.nanoTime() + forNanos, FIRST_PAUSE, ended);
  }

  /** Runs {@code step} until it returns or the time is up, unless too many do already. */
  void release(Runnable step, long forNanos) {
    if (releases.get() < MAX_RELEASES) {
      releases.incrementAndGet();
      long until = scheduler.nanoTime() + forNanos;
      attempt(Work.RELEASE, step, until, FIRST_PAUSE, releases::decrementAndGet);
    }
  }

  private void attempt(Work work, Runnable step, long until, long pause, Runnable ended) {
    scheduler.execute(
        work,
        () -> {
          try {
            if (scheduler.nanoTime() - until < 0) {
              step.run();
            }
          } catch (Throwable stillFailing) {
            long next = Math.min(2 * pause, LONGEST_PAUSE);
            var unused = scheduler.schedule(() -> attempt(work, step, until, next, ended), pause);
            return;
          }
          ended.run();
        });
  }
}
