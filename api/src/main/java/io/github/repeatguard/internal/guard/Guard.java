package io.github.repeatguard.internal.guard;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.repeatguard.Action;
import io.github.repeatguard.Attempt;
import io.github.repeatguard.Codec;
import io.github.repeatguard.FormTokens;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.Status;
import io.github.repeatguard.internal.claim.Gate;
import io.github.repeatguard.internal.method.GuardProxy;
import io.github.repeatguard.internal.run.Engine;
import io.github.repeatguard.internal.run.Request;
import io.github.repeatguard.internal.run.StageRunner;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An engine seen through one policy. */
public final class Guard implements RepeatGuard, StageRunner {
  private static final Key PING = Key.of("ping");

  private final Engine engine;
  private final Policy policy;
  private final boolean ownsEngine;

  public Guard(Engine engine, Policy policy, boolean ownsEngine) {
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
    return engine.run(request(key, null), requireNonNull(action, "action"));
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      Key key, Codec<T> replay, Action<T, X> action) throws X {
    return engine.run(replaying(key, replay), requireNonNull(action, "action"));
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
      return engine.runStage(new Request<>(key, Gate.KEY, noWait, codec), action::get);
    } catch (Throwable failure) {
      return failedFuture(failure);
    }
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> CompletionStage<Outcome<T>> tryRunStage(
      Key key, @Nullable Codec<T> replay, Action<? extends CompletionStage<T>, X> action) throws X {
    return engine.runStage(request(key, replay), action);
  }

  @Override
  public Attempt<Void> tryAcquire(Key key) {
    return engine.acquire(request(key, null));
  }

  @Override
  public <T extends @Nullable Object> Attempt<T> tryAcquire(Key key, Codec<T> replay) {
    return engine.acquire(replaying(key, replay));
  }

  @Override
  public CompletionStage<Attempt<Void>> tryAcquireAsync(Key key) {
    return engine.acquireAsync(request(key, null));
  }

  @Override
  public <T extends @Nullable Object> CompletionStage<Attempt<T>> tryAcquireAsync(
      Key key, Codec<T> replay) {
    return engine.acquireAsync(replaying(key, replay));
  }

  @Override
  public Optional<Status> inspect(Key key) {
    return engine.operator.inspect(engine.store.register(key));
  }

  @Override
  public boolean forceRelease(Key key) {
    return engine.operator.forceRelease(engine.store.register(key));
  }

  @Override
  public void ping() {
    var unused = engine.operator.read(engine.store.register(PING));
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

  private <T extends @Nullable Object> Request<T> request(Key key, @Nullable Codec<T> codec) {
    return new Request<>(key, Gate.KEY, policy, codec);
  }

  private <T extends @Nullable Object> Request<T> replaying(Key key, Codec<T> codec) {
    return request(key, requireNonNull(codec, "replay"));
  }
}
