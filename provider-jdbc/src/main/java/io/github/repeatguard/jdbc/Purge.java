package io.github.repeatguard.jdbc;

import java.util.Collection;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Deletes expired rows in short steps, each with a commit of its own, until none is left. */
record Purge(Database database) implements Runnable {
  /** Until then a purge leaves half of its time to callers. After it, catching up comes first. */
  private static final long POLITE_NANOS = TimeUnit.SECONDS.toNanos(15);

  /** Below any expiry, and still a plain BIGINT when written as a literal. */
  static final long EARLIEST = -Long.MAX_VALUE;

  @Override
  public void run() {
    long start = System.nanoTime();
    // Deleted rows linger in the index, so each step goes on from the last instead of passing them.
    long from = EARLIEST;
    while (!Thread.currentThread().isInterrupted()) {
      long stepStart = System.nanoTime();
      Collection<Long> expiries = database.purge(from);
      if (expiries.size() < Dialect.PURGE_STEP) {
        return;
      }
      from = Collections.max(expiries);
      long now = System.nanoTime();
      if (now - start < POLITE_NANOS) {
        LockSupport.parkNanos(now - stepStart);
      }
    }
  }
}
