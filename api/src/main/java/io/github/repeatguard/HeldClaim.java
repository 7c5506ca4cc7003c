package io.github.repeatguard;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Stored.State;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A hold as its user sees it: with a codec, and ending only once. */
final class HeldClaim<T extends @Nullable Object> implements Claim<T> {
  final Engine engine;
  final Key key;
  final Policy policy;

  /** Null for a call that runs unguarded because the store is down. */
  private final @Nullable Hold hold;

  private final @Nullable Codec<T> codec;
  private final AtomicBoolean ended = new AtomicBoolean();
  private final AtomicLong fencingToken = new AtomicLong();

  HeldClaim(Engine engine, Key key, @Nullable Hold hold, Policy policy, @Nullable Codec<T> codec) {
    this.engine = engine;
    this.key = key;
    this.hold = hold;
    this.policy = policy;
    this.codec = codec;
  }

  @Override
  public Outcome.Ran<T> complete(T value) {
    return succeed(value, encode(value));
  }

  @Override
  @SuppressWarnings("NullAway") // with no result, the outcome's value is null whatever T is
  public Outcome.Ran<T> complete() {
    return finish(null, State.DONE, Stored.NOTHING);
  }

  /** Returns the result's bytes for {@link #succeed}, or null if there are none to keep. */
  byte @Nullable [] encode(T value) {
    boolean kept = hold != null && !hold.window().isZero();
    return !kept || codec == null || value == null ? null : Results.encode(key, codec, value);
  }

  Outcome.Ran<T> succeed(T value, byte @Nullable [] encoded) {
    if (encoded != null) {
      return finish(value, Results.stateFor(codec), encoded);
    }
    if (value == null && codec instanceof OwnedCodec<T> owned) {
      return finish(value, State.DONE_WITH_OWNED_NULL, owned.encodeNull());
    }
    boolean replayNull = codec != null && value == null;
    return finish(value, replayNull ? State.DONE_WITH_NULL : State.DONE, Stored.NOTHING);
  }

  /** Marks the key as done although the action failed. */
  void keep() {
    if (ended.compareAndSet(false, true) && hold != null) {
      hold.complete(State.DONE, Stored.NOTHING);
    }
  }

  @Override
  public void close() {
    if (ended.compareAndSet(false, true) && hold != null) {
      hold.free();
    }
  }

  @Override
  public boolean isHeld() {
    return hold != null && hold.lease.isHeld();
  }

  @Override
  public void onLost(Runnable callback) {
    requireNonNull(callback, "callback");
    if (hold != null) {
      hold.lease.onLost(callback);
    }
  }

  @Override
  public long fencingToken() {
    if (hold == null) {
      throw new IllegalStateException(key + " is running unguarded, so it has no fencing token");
    }
    Fencing.checkHeld(hold.lease);
    if (fencingToken.get() == 0) {
      fencingToken.compareAndSet(0, Fencing.tokenFor(engine, hold.lease));
    }
    return fencingToken.get();
  }

  @Override
  public String toString() {
    return "Claim[" + key + "]";
  }

  private Outcome.Ran<T> finish(T value, State state, byte[] result) {
    if (!ended.compareAndSet(false, true)) {
      throw new IllegalStateException("The claim on " + key + " is already completed or closed");
    }
    Outcome.Ran<T> ran = new Outcome.Ran<>(value, hold != null && hold.complete(state, result));
    engine.report(key, ran);
    return ran;
  }
}
