package io.github.repeatguard.jdbc;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Deletes expired rows in short steps, each with a commit of its own, until none is left. */
record Purge(Database database) implements Runnable {
  /** Until then a purge leaves half of its time to callers. After it, catching up comes first. */
  private static final long POLITE_NANOS = TimeUnit.SECONDS.toNanos(15);

  @Override
  public void run() {
    long start = System.nanoTime();
    long stepStart = start;
    while (!Thread.currentThread().isInterrupted() && database.purge() == Dialect.PURGE_STEP) {
      long now = System.nanoTime();
      if (now - start < POLITE_NANOS) {
        LockSupport.parkNanos(now - stepStart);
      }
      stepStart = System.nanoTime();
    }
  }
}
