package io.github.repeatguard;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.method.GuardProxy;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An engine seen through one policy. */
final class Guard implements RepeatGuard {
  private static final Key PING = Key.of("ping");

  /** A holder leaves two entries, and late copies of its writes a few more. */
  private static final int MAX_RELEASES = 20;

  private final Engine engine;
  private final Policy policy;
  private final boolean ownsEngine;

  Guard(Engine engine, Policy policy, boolean ownsEngine) {
    this.engine = engine;
    this.policy = policy;
    this.ownsEngine = ownsEngine;
  }

  @Override
  public RepeatGuard with(UnaryOperator<Policy> change) {
    return new Guard(engine, requireNonNull(change.apply(policy), "policy"), false);
  }

  @Override
  public Policy policy() {
    return policy;
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      Key key, Action<T, X> action) throws X {
    requireNonNull(action, "action");
    return Run.under(engine.attempt(key, Gate.KEY, policy, null), action);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      Key key, Codec<T> replay, Action<T, X> action) throws X {
    requireNonNull(action, "action");
    return Run.under(tryAcquire(key, replay), action);
  }

  @Override
  public <T extends @Nullable Object> CompletionStage<Outcome<T>> tryRunAsync(
      Key key, Supplier<? extends CompletionStage<T>> action) {
    return async(key, null, action);
  }

  @Override
  public <T extends @Nullable Object> CompletionStage<Outcome<T>> tryRunAsync(
      Key key, Codec<T> replay, Supplier<? extends CompletionStage<T>> action) {
    return async(key, requireNonNull(replay, "replay"), action);
  }

  private <T extends @Nullable Object> CompletionStage<Outcome<T>> async(
      Key key, @Nullable Codec<T> codec, Supplier<? extends CompletionStage<T>> action) {
    requireNonNull(action, "action");
    try {
      Policy noWait = policy.withWaitUpTo(Duration.ZERO);
      return Run.async(engine.attempt(key, Gate.KEY, noWait, codec), action);
    } catch (StoreException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public Attempt<Void> tryAcquire(Key key) {
    return engine.attempt(key, Gate.KEY, policy, null);
  }

  @Override
  public <T extends @Nullable Object> Attempt<T> tryAcquire(Key key, Codec<T> replay) {
    return engine.attempt(key, Gate.KEY, policy, requireNonNull(replay, "replay"));
  }

  @Override
  public Optional<Status> inspect(Key key) {
    Store.Slot slot = slot(key);
    return slot.read()
        .map(slot::decode)
        .map(
            entry ->
                new Status(
                    entry.state == Stored.State.RUNNING,
                    Instant.EPOCH.plus(entry.micros, ChronoUnit.MICROS),
                    entry.host()));
  }

  @Override
  public boolean forceRelease(Key key) {
    Store.Slot slot = slot(key);
    Entry found = slot.read().orElse(null);
    if (found == null) {
      return false;
    }
    var unused = slot.decode(found); // an entry in an unknown format is left alone
    String holder = found.token();
    Lease local = engine.leases.live(slot);
    if (local != null && Tokens.isSameHolder(local.entry.token(), holder)) {
      local.lose("it was force-released");
      engine.leases.remove(local); // One that is being settled cannot be lost.
    }
    // The holder may complete at any moment, and its successor must not be touched.
    Optional<String> live = Optional.of(holder);
    for (int tries = 0; live.isPresent(); tries++) {
      if (tries == MAX_RELEASES) {
        throw new StoreException(
            "The store keeps " + key + " although it was released; run the TCK on its provider");
      }
      slot.release(live.get());
      live = slot.read().map(Entry::token).filter(token -> Tokens.isSameHolder(holder, token));
    }
    engine.waiters.wake(key);
    return true;
  }

  @Override
  public void ping() {
    var unused = slot(PING).read();
  }

  @Override
  public <S> S proxy(Class<S> type, S target) {
    return GuardProxy.create(this, type, target);
  }

  @Override
  public FormTokens formTokens(Duration lifetime) {
    return new StoredFormTokens(engine, policy, lifetime);
  }

  @Override
  public void close() {
    if (ownsEngine) {
      engine.close(policy.lease());
    }
  }

  @Override
  public String toString() {
    return "RepeatGuard[" + engine.store + "]";
  }

  private Store.Slot slot(Key key) {
    engine.checkOpen();
    return engine.store.slot(key);
  }
}
