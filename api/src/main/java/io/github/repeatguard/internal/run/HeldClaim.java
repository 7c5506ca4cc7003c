package io.github.repeatguard.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.internal.claim.Ending;
import io.github.repeatguard.internal.claim.Fencing;
import io.github.repeatguard.internal.claim.Hold;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A hold as its user sees it: with a codec, outcomes, and stages that are safe to block. */
final class HeldClaim<T extends @Nullable Object> implements Claim<T> {
  final Store store;
  final Request<T> request;

  /** Null for a call that runs unguarded because the store is down. */
  final @Nullable Hold hold;

  private final AtomicBoolean ended = new AtomicBoolean();

  HeldClaim(Store store, Request<T> request, @Nullable Hold hold) {
    this.store = store;
    this.request = request;
    this.hold = hold;
  }

  @Override
  public Outcome.Ran<T> complete(T value) {
    return succeed(store.direct, value, success(value)).join();
  }

  @Override
  @SuppressWarnings("NullAway") // with no result, the outcome's value is null whatever T is
  public Outcome.Ran<T> complete() {
    return succeed(store.direct, null, Ending.DONE).join();
  }

  @Override
  public CompletionStage<Outcome.Ran<T>> completeAsync(T value) {
    return succeed(store.background, value, success(value))
        .thenApplyAsync(ran -> ran, store.callbacks);
  }

  @Override
  @SuppressWarnings("NullAway") // as in complete()
  public CompletionStage<Outcome.Ran<T>> completeAsync() {
    return succeed(store.background, null, Ending.DONE).thenApplyAsync(ran -> ran, store.callbacks);
  }

  @Override
  public void close() {
    end(store.direct, Ending.FREE).join();
  }

  @Override
  public CompletionStage<Void> closeAsync() {
    return end(store.background, Ending.FREE).thenRunAsync(() -> {}, store.callbacks);
  }

  @Override
  public boolean isHeld() {
    return hold != null && hold.isHeld();
  }

  @Override
  public void onLost(Runnable callback) {
    requireNonNull(callback, "callback");
    if (hold != null) {
      hold.onLost(callback);
    }
  }

  @Override
  public long fencingToken() {
    if (hold == null) {
      throw new IllegalStateException(
          request.key() + " is running unguarded, so it has no fencing token");
    }
    return Fencing.tokenOf(store, hold);
  }

  @Override
  public String toString() {
    return "Claim[" + request.key() + "]";
  }

  /** Encodes a result, unless nobody will store it. */
  Ending success(T value) {
    boolean kept = hold != null && !hold.register.window(request.policy()).isZero();
    return Results.success(request.key(), kept ? request.codec() : null, value);
  }

  CompletableFuture<Outcome.Ran<T>> succeed(Route route, T value, Ending ending) {
    if (ended.getAndSet(true)) {
      throw new IllegalStateException(
          "The claim on " + request.key() + " is already completed or closed");
    }
    return (hold == null ? completedFuture(false) : hold.settle(route, ending))
        .thenApply(
            confirmed -> {
              Outcome.Ran<T> ran = new Outcome.Ran<>(value, confirmed);
              store.events.publish(listener -> listener.onOutcome(request.key(), ran));
              return ran;
            });
  }

  /** Ends the claim with no outcome, unless it has ended. */
  CompletableFuture<Boolean> end(Route route, Ending ending) {
    return ended.getAndSet(true) || hold == null
        ? completedFuture(false)
        : hold.settle(route, ending);
  }
}
