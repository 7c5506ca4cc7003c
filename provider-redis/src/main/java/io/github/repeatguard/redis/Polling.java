package io.github.repeatguard.redis;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/**
 * Lets a lone caller poll for the reply of a server on its own machine. Waking a thread that has
 * gone to sleep takes a good part of so short a round trip. One slow reply or a second caller ends
 * the polling, so a server across a network never causes any.
 *
 * <p>Measured with {@code scripts/benchmark redis --load 1 --verbose} on 2 cores: 21,500 calls a
 * second, each with 25 microseconds of processor time here and 21 in the server. With {@link
 * #STREAK} out of reach, the median was 10,300 calls, with 40 and 42. Polling gains nothing while
 * the scheduler keeps both on one core.
 */
final class Polling {
  static final long LIMIT_NANOS = TimeUnit.MICROSECONDS.toNanos(60);

  /** So many replies in a row must have been quick, and waited for alone. */
  static final int STREAK = 16;

  interface Read<T> {
    T get() throws IOException;
  }

  private final LongSupplier nanoTime;
  private final AtomicInteger waiting = new AtomicInteger();

  /** An estimate, so an update that is lost in a race does no harm. */
  private volatile int streak;

  Polling(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  /** Returns the reply, after polling for it if that is likely to pay. */
  <T> T read(Read<Integer> bytesReady, Read<T> reply) throws IOException {
    long start = nanoTime.getAsLong();
    if (waiting.incrementAndGet() > 1) {
      streak = 0;
    }
    try {
      while (streak >= STREAK && isQuick(start) && bytesReady.get() == 0) {
        Thread.onSpinWait();
      }
      return reply.get();
    } finally {
      streak = waiting.decrementAndGet() == 0 && isQuick(start) ? Math.min(streak + 1, STREAK) : 0;
    }
  }

  private boolean isQuick(long start) {
    return nanoTime.getAsLong() - start < LIMIT_NANOS;
  }
}
