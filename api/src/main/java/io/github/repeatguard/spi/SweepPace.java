package io.github.repeatguard.spi;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Spreads one sweep of expired entries out, so that it leaves most of the store to callers. The
 * pauses shrink as the entries get older, and end for those that expired 25 seconds ago: a busy
 * store needs the rest of the contract's minute. One thread uses an instance.
 */
public final class SweepPace {
  private static final long HURRY_NANOS = SECONDS.toNanos(25);

  /** For each such span that is left before the hurry, the pause is one more step long. */
  private static final double SPAN_NANOS = 2.5e9;

  private static final long LONGEST_PAUSE_NANOS = SECONDS.toNanos(1);

  private final long start = System.nanoTime();
  private long stepStart = start;

  /** Starts the sweep, and its first step. */
  public SweepPace() {}

  /**
   * Pauses between two steps.
   *
   * @param overdue how long before the sweep's start the entries at hand may have expired
   * @throws InterruptedException if the provider has been closed
   */
  public void pause(Duration overdue) throws InterruptedException {
    long now = System.nanoTime();
    LockSupport.parkNanos(pauseNanos(now - stepStart, overdue.toNanos() + now - start));
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    stepStart = System.nanoTime();
  }

  static long pauseNanos(long stepNanos, long overdueNanos) {
    double steps = Math.max(0, HURRY_NANOS - overdueNanos) / SPAN_NANOS;
    return Math.min(LONGEST_PAUSE_NANOS, (long) (stepNanos * steps));
  }
}
