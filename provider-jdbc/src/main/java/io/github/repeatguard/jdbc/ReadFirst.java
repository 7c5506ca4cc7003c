package io.github.repeatguard.jdbc;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Decides whether commands read their rows before they write them. A write that meets the row of an
 * open transaction holds up its batch for a moment, and on some databases does harm. A read keeps
 * duplicates away from the row, but costs every new key round trips. So it is off until the
 * provider has to do with transactions, and again while the keys keep turning out new.
 */
final class ReadFirst {
  private static final long AFTER_UNCOMMITTED = 256;

  /** How many more new keys are read first. */
  static final class Countdown {
    private final AtomicLong keysLeft = new AtomicLong();

    boolean isOn() {
      return keysLeft.get() > 0;
    }

    void metNewKeys(int count) {
      if (isOn()) {
        keysLeft.addAndGet(-count);
      }
    }
  }

  // Each has its own, or busy calls outside transactions would end the reads for those inside.
  final Countdown inTransactions = new Countdown();
  final Countdown outside = new Countdown();

  /** The dialect's {@link Dialect#newKeysToReadFirst}. Zero until {@link #start}. */
  private volatile long afterDuplicate;

  void start(Dialect dialect) {
    if (afterDuplicate != dialect.newKeysToReadFirst()) {
      afterDuplicate = dialect.newKeysToReadFirst();
      metDuplicate();
    }
  }

  void metDuplicate() {
    readAtLeast(afterDuplicate);
  }

  void metUncommitted() {
    readAtLeast(AFTER_UNCOMMITTED);
  }

  private void readAtLeast(long keys) {
    inTransactions.keysLeft.accumulateAndGet(keys, Math::max);
    outside.keysLeft.accumulateAndGet(keys, Math::max);
  }
}
