package io.github.repeatguard.internal.claim;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Replaces or frees one holder's entry. It keeps no state.
 *
 * @param tokens those that the entry may have, oldest first: a write that failed may still apply
 */
record EntryWriter(Register register, Gate gate, List<String> tokens) {
  /** A write that fails this often on a store that answers reads is too large for that store. */
  private static final int TRIES_WITH_RESULT = 4;

  enum Written {
    IN_PLACE,
    /** The lease had passed, and nobody had taken the key. */
    AFRESH,
    NOT
  }

  EntryWriter alsoFor(String token) {
    return new EntryWriter(
        register, gate, Stream.concat(tokens.stream(), Stream.of(token)).toList());
  }

  EntryWriter onlyFor(String token) {
    return new EntryWriter(register, gate, List.of(token));
  }

  CompletableFuture<?> free(Route route) {
    CompletableFuture<?> freed = gate.undo(route, register, tokens.get(0));
    return tokens.size() == 1 ? freed : freed.thenCompose(any -> rest().free(route));
  }

  /** Replaces the holder's entry. If the key is free, it is taken again. */
  CompletableFuture<Written> write(Route route, Entry next, Duration ttl) {
    if (tokens.isEmpty()) {
      return register
          .acquire(route, next, ttl)
          .thenApply(live -> live.token().equals(next.token()) ? Written.AFRESH : Written.NOT);
    }
    return register
        .replace(route, tokens.get(0), next, ttl)
        .thenCompose(
            replaced ->
                replaced ? completedFuture(Written.IN_PLACE) : rest().write(route, next, ttl));
  }

  /**
   * Returns a step that writes an ending again, and leaves its result out if that keeps failing.
   */
  Function<Route, CompletableFuture<?>> rewriting(
      Ending ending, Function<Ending, Entry> entryOf, Duration ttl) {
    if (ending.result().length == 0) {
      return route -> write(route, entryOf.apply(ending), ttl);
    }
    AtomicInteger tries = new AtomicInteger();
    Supplier<Ending> next =
        () -> tries.incrementAndGet() < TRIES_WITH_RESULT ? ending : ending.withoutResult();
    return route ->
        register.read(route).thenCompose(answered -> write(route, entryOf.apply(next.get()), ttl));
  }

  private EntryWriter rest() {
    return new EntryWriter(register, gate, tokens.subList(1, tokens.size()));
  }
}
