package io.github.repeatguard.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The time that one piece of work may take. No retry is sent after 4 s, so neither a wait for a
 * connection nor one for an answer can last past 10 s.
 */
final class Deadline {
  static final Duration FOR_CONNECTION = Duration.ofSeconds(3);

  /** For logging in, and for H2, whose time-out cannot be changed once it is connected. */
  static final Duration FOR_READ = Duration.ofSeconds(5);

  static final long TOTAL_MILLIS = 8_000;

  private static final long ANSWER_AND_CLOSE_MILLIS = 9_000;
  private static final long LEAST_ANSWER_MILLIS = 1_400;
  private static final long RETRY_MILLIS = 4_000;

  private final long start = System.nanoTime();

  boolean allowsRetry() {
    return elapsedMillis() < RETRY_MILLIS;
  }

  /** Half of the time left: when a read times out, closing a TLS socket waits as long again. */
  long millisForAnswer() {
    return Math.max(LEAST_ANSWER_MILLIS, (ANSWER_AND_CLOSE_MILLIS - elapsedMillis()) / 2);
  }

  /**
   * Returns when the server must end a statement. That comes before this client would drop the
   * connection, since a server that is waiting does not notice, and keeps the connection's place.
   */
  static int secondsForStatement(Connection connection) throws SQLException {
    return Math.max(1, (connection.getNetworkTimeout() - 400) / 1000);
  }

  long elapsedMillis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
  }
}
