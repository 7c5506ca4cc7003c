package io.github.repeatguard.spi;

import io.github.repeatguard.spi.Step.Stored;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The records that this client is likely to change next, which saves reading them first. They are
 * only guesses: a write that expects a stale one is refused, and a missing one costs a read.
 */
final class RecentWrites<V> {
  private static final int SLOTS = 1 << 15;
  private static final int MAX_VALUE_BYTES = 512;

  private record Write<V>(String key, Stored<V> stored) {}

  private final AtomicReferenceArray<@Nullable Write<V>> slots = new AtomicReferenceArray<>(SLOTS);

  void put(String key, Stored<V> stored) {
    if (stored.entry().value().length <= MAX_VALUE_BYTES) {
      slots.set(slot(key), new Write<>(key, stored));
    }
  }

  /** Returns and forgets the key's record, if it has this token. */
  @Nullable Stored<V> take(String key, String token) {
    int slot = slot(key);
    Write<V> write = slots.get(slot);
    if (write == null || !write.key.equals(key) || !write.stored.entry().token().equals(token)) {
      return null;
    }
    slots.compareAndSet(slot, write, null);
    return write.stored;
  }

  private static int slot(String key) {
    int hash = key.hashCode();
    return (hash ^ (hash >>> 15)) & (SLOTS - 1);
  }
}
