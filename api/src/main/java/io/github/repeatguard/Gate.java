package io.github.repeatguard;

import io.github.repeatguard.spi.Entry;
import java.time.Duration;

/** How one call takes a key and gives it back. Ordinary keys and form tokens differ only here. */
interface Gate {
  /** Tries to make {@code running} the live entry, and returns the live entry afterwards. */
  Entry take(Store.Slot slot, Entry running, Duration ttl);

  /** Returns a repeatable step that undoes the latest {@link #take}, whether or not it applied. */
  Runnable undo(Store.Slot slot, String token);

  /** An ordinary key is free while it has no entry. */
  Gate KEY =
      new Gate() {
        @Override
        public Entry take(Store.Slot slot, Entry running, Duration ttl) {
          return slot.acquire(running, ttl);
        }

        @Override
        public Runnable undo(Store.Slot slot, String token) {
          return () -> slot.release(token);
        }
      };
}
