package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.SweepPace;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;

/** Deletes expired rows in short steps, each with a commit of its own, until none is left. */
record Purge(Database database) implements Runnable {
  /** The last purge left nothing, and ended at most this long ago. */
  private static final Duration OVERDUE = Duration.ofSeconds(15);

  /** Below any expiry, and still a plain BIGINT when written as a literal. */
  static final long EARLIEST = -Long.MAX_VALUE;

  @Override
  public void run() {
    SweepPace pace = new SweepPace();
    try {
      Collection<Long> expiries = database.purge(EARLIEST);
      while (expiries.size() >= Dialect.PURGE_STEP) {
        pace.pause(OVERDUE);
        // Deleted rows linger in the index, so each step goes on from the last, not past them all.
        expiries = database.purge(Collections.max(expiries));
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }
}
