package io.github.repeatguard.spi;

import io.github.repeatguard.spi.Step.Stored;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The records that this client is likely to change next, which saves reading them first. They are
 * only guesses: a write that expects a stale one is refused, and a missing one costs a read. So a
 * race between threads may lose one, and does no harm.
 */
final class RecentWrites<V> {
  private static final int SLOTS = 1 << 15;
  private static final int MAX_VALUE_BYTES = 512;

  /** A key may use any of this many slots, since one miss costs its whole batch a second round. */
  private static final int CHOICES = 8;

  private record Write<V>(String key, Stored<V> stored, long nanos) {}

  private final AtomicReferenceArray<@Nullable Write<V>> slots =
      new AtomicReferenceArray<>(SLOTS + CHOICES);

  /** Takes a free slot or the key's own, or else pushes out the oldest record among its choices. */
  void put(String key, Stored<V> stored) {
    if (stored.entry().value().length > MAX_VALUE_BYTES) {
      return;
    }
    long now = System.nanoTime();
    int first = firstSlot(key);
    int chosen = first;
    long oldest = -1;
    for (int slot = first; slot < first + CHOICES; slot++) {
      Write<V> write = slots.get(slot);
      if (write == null || write.key.equals(key)) {
        chosen = slot;
        break;
      }
      if (now - write.nanos > oldest) {
        oldest = now - write.nanos;
        chosen = slot;
      }
    }
    slots.set(chosen, new Write<>(key, stored, now));
  }

  /** Returns and forgets the key's record, if it has this token. */
  @Nullable Stored<V> take(String key, String token) {
    int first = firstSlot(key);
    for (int slot = first; slot < first + CHOICES; slot++) {
      Write<V> write = slots.get(slot);
      if (write != null && write.key.equals(key) && write.stored.entry().token().equals(token)) {
        slots.compareAndSet(slot, write, null);
        return write.stored;
      }
    }
    return null;
  }

  /** The multiplication spreads keys that differ only in their last characters. */
  private static int firstSlot(String key) {
    return ((key.hashCode() * 0x9E3779B9) >>> 16) & (SLOTS - 1);
  }
}
