package io.github.repeatguard.tck;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Monotonic nanoseconds from a recent origin, so that moments compare with a plain {@code <}. */
final class Time {
  private static final long ORIGIN = System.nanoTime();

  private Time() {}

  static long now() {
    return System.nanoTime() - ORIGIN;
  }

  static long after(Duration wait) {
    return now() + wait.toNanos();
  }

  static long millis(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(nanos);
  }

  static void sleepUntil(long moment) throws InterruptedException {
    for (long left = moment - now(); left > 0; left = moment - now()) {
      // Before JDK 21, a sleep rounds up to whole milliseconds.
      LockSupport.parkNanos(left);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }
}
