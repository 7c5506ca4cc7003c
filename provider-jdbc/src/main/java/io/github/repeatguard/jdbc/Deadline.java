package io.github.repeatguard.jdbc;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The time that one piece of work may take. Its last try starts within 4 s, gets a connection
 * within 3 s (4 s if one is being validated), and waits for an answer until 8 s have passed.
 */
final class Deadline {
  static final Duration FOR_CONNECTION = Duration.ofSeconds(3);

  /** For logging in, and for H2, whose time-out cannot be changed once it is connected. */
  static final Duration FOR_READ = Duration.ofSeconds(5);

  private static final long TOTAL_MILLIS = 8_000;
  private static final long RETRY_MILLIS = 4_000;

  private final long start = System.nanoTime();

  boolean allowsRetry() {
    return elapsedMillis() < RETRY_MILLIS;
  }

  /** Never zero, which would mean no limit. */
  int millisLeft() {
    return (int) Math.max(500, TOTAL_MILLIS - elapsedMillis());
  }

  private long elapsedMillis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
  }
}
