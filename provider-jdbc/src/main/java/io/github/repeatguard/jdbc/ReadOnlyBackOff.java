package io.github.repeatguard.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.repeatguard.spi.StoreException;
import java.sql.SQLException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Spaces out the tries on a server that takes no writes. Each try is a new login, since after a
 * failover only that finds the new primary.
 */
final class ReadOnlyBackOff {
  private static final int TRIES = 4;
  private static final long QUIET_NANOS = SECONDS.toNanos(1);

  private record Refusal(SQLException cause, long nanos) {}

  /** The latest refusal that failed a call, unless one has succeeded since. */
  private volatile @Nullable Refusal latest;

  void failIfRecent() {
    Refusal refusal = latest;
    if (refusal != null && System.nanoTime() - refusal.nanos() < QUIET_NANOS) {
      throw failure(refusal.cause());
    }
  }

  /** Pauses for 50, 200 and then 800 ms. Once a call has failed, later ones get a single try. */
  void pauseOrFail(int tries, boolean mayRetry, SQLException cause) {
    if (tries >= TRIES || !mayRetry || latest != null) {
      latest = new Refusal(cause, System.nanoTime());
      throw failure(cause);
    }
    LockSupport.parkNanos(MILLISECONDS.toNanos(50L << (2 * (tries - 1))));
  }

  void clear() {
    if (latest != null) {
      latest = null;
    }
  }

  private static StoreException failure(SQLException cause) {
    return new StoreException(
        "the database is read-only. Check that its address leads to the primary. "
            + Redaction.describe(cause),
        cause);
  }
}
