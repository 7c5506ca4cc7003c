package io.github.repeatguard.internal.claim;

import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** How one call takes a key and gives it back. Ordinary keys and form tokens differ only here. */
public interface Gate {
  /** An ordinary key is free while it has no entry. */
  Gate KEY = new Gate() {};

  /** Tries to make {@code running} the live entry, and gives the live entry afterwards. */
  default CompletableFuture<Entry> take(
      Route route, Register register, Entry running, Duration ttl) {
    return register.acquire(route, running, ttl);
  }

  /** Returns how long a holder counts as alive once it has marked its entry. */
  default Duration leaseOnceMarked(Duration lease) {
    return lease;
  }

  /** Undoes the latest {@link #take}, whether or not it applied. It may be repeated. */
  default CompletableFuture<?> undo(Route route, Register register, String token) {
    return register.release(route, token);
  }
}
