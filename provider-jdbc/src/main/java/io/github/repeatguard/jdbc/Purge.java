package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.StoreException;

/**
 * Deletes expired rows in short steps, each with a commit of its own, until none is left. It does
 * not rest between them: a backlog that outgrows the database's cache costs callers far more.
 */
record Purge(Database database) implements Runnable {
  /** Below any expiry, and still a plain BIGINT when written as a literal. */
  static final long EARLIEST = -Long.MAX_VALUE;

  /** How many expired rows a step found and deleted, and the latest expiry among them. */
  record Step(int found, int deleted, long lastExpiry) {}

  @Override
  public void run() {
    // H2 gets its write delay back when it restarts, and nothing else would show that.
    database.checkTableAgain();
    try {
      Step step = step(EARLIEST);
      while (step.found() >= Dialect.PURGE_STEP && !Thread.currentThread().isInterrupted()) {
        // Deleted rows linger in the index, so each step goes on from the last, not past them all.
        // A step that found only locked rows would find the same ones again.
        step = step(step.lastExpiry() + (step.deleted() == 0 ? 1 : 0));
      }
    } catch (StoreException e) {
      // A missing table may be waiting for its migration. Any call reports it.
      if (database.kindOf(e.getCause()) != FailureKind.TABLE) {
        throw e;
      }
    }
  }

  Step step(long from) {
    return database.runIfTableExists((dialect, handle) -> dialect.purge(handle, from));
  }
}
