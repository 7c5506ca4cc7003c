package io.github.repeatguard.spi;

import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds on a server's time, from a recent answer of its own and the time that has passed since.
 */
final class ServerClock {
  private static final long MILLI = 1_000_000;

  /** Two clocks that NTP slews apart differ by at most 1 ms after this long. */
  private static final long MAX_AGE_MILLIS = 1_000;

  /** An entry outlives its TTL by up to the sample's round trip, and the contract allows 250 ms. */
  private static final long MAX_ROUND_TRIP_MILLIS = 150;

  /** The server's clock showed from {@code earliest} to {@code latest} at a moment of this call. */
  record Reading(long earliest, long latest) {}

  private record Sample(long server, long sentNanos, long answeredNanos, long sentWallMillis) {}

  private final LongSupplier nanoTime;
  private final LongSupplier wallMillis;
  private volatile @Nullable Sample last;

  ServerClock(LongSupplier nanoTime, LongSupplier wallMillis) {
    this.nanoTime = nanoTime;
    this.wallMillis = wallMillis;
  }

  /** Asks the server only if the last answer is of no use. */
  Reading estimate(Callable<Long> server) throws Exception {
    Sample sample = last;
    if (sample == null) {
      return ask(server);
    }
    long now = nanoTime.getAsLong();
    long age = (now - sample.sentNanos) / MILLI;
    // The monotonic clock stands still while a machine is suspended, and the wall clock does not.
    boolean slept = wallMillis.getAsLong() - sample.sentWallMillis - age > 20;
    if (age > MAX_AGE_MILLIS || slept) {
      return ask(server);
    }
    // The margins cover drift, and the fractions that the server and the divisions drop.
    return new Reading(
        sample.server + (now - sample.answeredNanos) / MILLI - 1, sample.server + age + 2);
  }

  Reading ask(Callable<Long> server) throws Exception {
    long wall = wallMillis.getAsLong();
    long sent = nanoTime.getAsLong();
    long millis = server.call();
    long answered = nanoTime.getAsLong();
    if (answered - sent <= MAX_ROUND_TRIP_MILLIS * MILLI) {
      last = new Sample(millis, sent, answered, wall);
    }
    return new Reading(millis, millis);
  }
}
