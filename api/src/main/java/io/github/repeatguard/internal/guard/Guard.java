package io.github.repeatguard.internal.guard;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.repeatguard.Action;
import io.github.repeatguard.Attempt;
import io.github.repeatguard.BatchAction;
import io.github.repeatguard.Codec;
import io.github.repeatguard.FormTokens;
import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.Status;
import io.github.repeatguard.internal.claim.Gate;
import io.github.repeatguard.internal.method.GuardProxy;
import io.github.repeatguard.internal.run.Engine;
import io.github.repeatguard.internal.run.Request;
import io.github.repeatguard.internal.run.StageRunner;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An engine seen through one policy, and perhaps one transaction. */
public final class Guard implements RepeatGuard, StageRunner {
  private static final Key PING = Key.of("ping");

  private final Engine engine;
  private final Policy policy;
  private final @Nullable Connection connection;
  private final boolean ownsEngine;

  /** Creates the guard that owns the engine. */
  public Guard(Engine engine, Policy policy) {
    this(engine, policy, null, true);
  }

  private Guard(Engine engine, Policy policy, @Nullable Connection connection, boolean ownsEngine) {
    this.engine = engine;
    this.policy = policy;
    this.connection = connection;
    this.ownsEngine = ownsEngine;
  }

  @Override
  public RepeatGuard with(UnaryOperator<Policy> change) {
    return new Guard(engine, requireNonNull(change.apply(policy), "policy"), connection, false);
  }

  @Override
  public RepeatGuard within(Connection db) {
    var unused = engine.store.through(requireNonNull(db, "db"));
    return new Guard(engine, policy, db, false);
  }

  @Override
  public Policy policy() {
    return policy;
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      Key key, Action<T, X> action) throws X {
    return engine.run(key, request(null), requireNonNull(action, "action"));
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      Key key, Codec<T> replay, Action<T, X> action) throws X {
    return engine.run(key, replaying(replay), requireNonNull(action, "action"));
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      Key key, Codec<T> replay, Action<T, X> action, Action<Optional<T>, X> recover) throws X {
    Request<T> request =
        new Request<>(
            Gate.KEY, policy.withAtMostOnce(true), connection, requireNonNull(replay, "replay"));
    return engine.runOrRecover(
        key, request, requireNonNull(action, "action"), requireNonNull(recover, "recover"));
  }

  @Override
  public <R, X extends Exception> List<Outcome<Void>> tryRunAll(
      KeyStrategy<? super R> keys, List<R> requests, BatchAction<R, X> action) throws X {
    requireNonNull(keys, "keys");
    requireNonNull(action, "action");
    Engine.checkBatch(requests);
    List<R> given = new ArrayList<>(requests);
    return tryRunAll(
        given.stream().map(keys::keyOf).toList(),
        repeats -> {
          List<R> fresh = new ArrayList<>();
          for (int i = 0; i < given.size(); i++) {
            if (repeats.get(i) == null) {
              fresh.add(given.get(i));
            }
          }
          if (!fresh.isEmpty()) {
            action.run(fresh);
          }
        });
  }

  @Override
  public <X extends Exception> List<Outcome<Void>> tryRunAll(List<Key> keys, BatchStep<X> step)
      throws X {
    return engine.runAll(keys, request(null), step);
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
    requireNonNull(key, "key");
    requireNonNull(action, "action");
    engine.holds.checkOpen();
    try {
      Policy noWait = policy.withWaitUpTo(Duration.ZERO);
      return engine.runStage(key, new Request<>(Gate.KEY, noWait, connection, codec), action::get);
    } catch (Throwable failure) {
      return failedFuture(failure);
    }
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> CompletionStage<Outcome<T>> tryRunStage(
      Key key, @Nullable Codec<T> replay, Action<? extends CompletionStage<T>, X> action) throws X {
    return engine.runStage(key, request(replay), action);
  }

  @Override
  public Attempt<Void> tryAcquire(Key key) {
    return engine.acquire(key, request(null));
  }

  @Override
  public <T extends @Nullable Object> Attempt<T> tryAcquire(Key key, Codec<T> replay) {
    return engine.acquire(key, replaying(replay));
  }

  @Override
  public CompletionStage<Attempt<Void>> tryAcquireAsync(Key key) {
    refuseWithin("tryAcquireAsync never blocks, so it cannot write on a connection");
    return engine.acquireAsync(key, request(null));
  }

  @Override
  public <T extends @Nullable Object> CompletionStage<Attempt<T>> tryAcquireAsync(
      Key key, Codec<T> replay) {
    refuseWithin("tryAcquireAsync never blocks, so it cannot write on a connection");
    return engine.acquireAsync(key, replaying(replay));
  }

  @Override
  public Optional<Status> inspect(Key key) {
    return engine.operator.inspect(engine.register(key));
  }

  @Override
  public boolean forceRelease(Key key) {
    return engine.operator.forceRelease(engine.register(key));
  }

  @Override
  public boolean markDone(Key key) {
    return engine.operator.markDone(engine.register(key), policy);
  }

  @Override
  public void ping() {
    var unused = engine.operator.read(engine.store.register(PING));
  }

  /** Returns what an operator may see of the store. */
  public Map<String, Object> describeStore() {
    return engine.store.describe();
  }

  @Override
  public <S> S proxy(Class<S> type, S target) {
    return GuardProxy.create(this, type, target);
  }

  @Override
  public FormTokens formTokens(Duration lifetime) {
    refuseWithin("A form token cannot be spent in a transaction");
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

  private void refuseWithin(String reason) {
    if (connection != null) {
      throw new UnsupportedOperationException(reason + "; call it on the guard, not on within(db)");
    }
  }

  private <T extends @Nullable Object> Request<T> request(@Nullable Codec<T> codec) {
    return new Request<>(Gate.KEY, policy, connection, codec);
  }

  private <T extends @Nullable Object> Request<T> replaying(Codec<T> codec) {
    return request(requireNonNull(codec, "replay"));
  }
}
