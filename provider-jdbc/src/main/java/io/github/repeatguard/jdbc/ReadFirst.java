package io.github.repeatguard.jdbc;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Decides whether commands read their rows before they write them. On some databases, a write that
 * meets the row of a caller's transaction does harm, and a read keeps duplicates away from the row.
 * It costs every new key round trips, so it is off until the provider has to do with transactions,
 * and again while the keys keep turning out new.
 */
final class ReadFirst {
  /** The dialect's {@link Dialect#newKeysToReadFirst}. Zero until {@link #start}. */
  private volatile long afterDuplicate;

  private final AtomicLong keysLeft = new AtomicLong();

  void start(Dialect dialect) {
    if (afterDuplicate != dialect.newKeysToReadFirst()) {
      afterDuplicate = dialect.newKeysToReadFirst();
      metDuplicate();
    }
  }

  boolean isOn() {
    return keysLeft.get() > 0;
  }

  void metDuplicate() {
    keysLeft.set(afterDuplicate);
  }

  void metNewKeys(int count) {
    if (isOn()) {
      keysLeft.addAndGet(-count);
    }
  }
}
