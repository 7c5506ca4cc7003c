package io.github.repeatguard.jdbc;

import java.util.Collection;
import java.util.Collections;
import java.util.List;

/**
 * Deletes expired rows in short steps, each with a commit of its own, until none is left. It does
 * not rest between them: a backlog that outgrows the database's cache costs callers far more.
 */
record Purge(Database database) implements Runnable {
  /** Below any expiry, and still a plain BIGINT when written as a literal. */
  static final long EARLIEST = -Long.MAX_VALUE;

  @Override
  public void run() {
    Collection<Long> expiries = step(EARLIEST);
    while (expiries.size() >= Dialect.PURGE_STEP && !Thread.currentThread().isInterrupted()) {
      // Deleted rows linger in the index, so each step goes on from the last, not past them all.
      expiries = step(Collections.max(expiries));
    }
  }

  Collection<Long> step(long from) {
    return database.run((dialect, handle) -> dialect.purge(handle, from), List.of());
  }
}
