package io.github.repeatguard.internal.run;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.internal.claim.Answer;
import io.github.repeatguard.internal.claim.Fencing;
import io.github.repeatguard.internal.claim.Hold;
import io.github.repeatguard.internal.event.Span;
import io.github.repeatguard.internal.store.Doubt;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A key as the user of {@code tryAcquire} sees it: with a codec, and stages that are safe to block.
 */
final class HeldClaim<T extends @Nullable Object> implements ManagedClaim<T> {
  private final Settlement settlement;
  private final Store store;
  private final Answer.Won won;
  private final @Nullable Codec<T> codec;
  private final Span span;

  /** Guarded by this. Two marks that were sent at once would take each other for a rival's. */
  private CompletableFuture<Boolean> announced = CompletableFuture.completedFuture(true);

  HeldClaim(Settlement settlement, @Nullable Codec<T> codec, Span span) {
    this.settlement = settlement;
    this.store = settlement.store;
    this.won = settlement.keys.get(0);
    this.codec = codec;
    this.span = span;
  }

  @Override
  public Outcome.Ran<T> complete(T value) {
    return succeed(store.blocking, value, codec).join();
  }

  @Override
  @SuppressWarnings("NullAway") // with no result, the outcome's value is null whatever T is
  public Outcome.Ran<T> complete() {
    return succeed(store.blocking, null, null).join();
  }

  @Override
  public CompletionStage<Outcome.Ran<T>> completeAsync(T value) {
    return succeed(store.background, value, codec).thenApplyAsync(ran -> ran, store.callbacks);
  }

  @Override
  @SuppressWarnings("NullAway") // as in complete()
  public CompletionStage<Outcome.Ran<T>> completeAsync() {
    return succeed(store.background, null, null).thenApplyAsync(ran -> ran, store.callbacks);
  }

  @Override
  public void close() {
    fail(null);
  }

  @Override
  public CompletionStage<Void> closeAsync() {
    return failAsync(null);
  }

  @Override
  public void fail(@Nullable Throwable failure) {
    span.fail(failure);
    settlement.fail(store.blocking, failure).join();
  }

  @Override
  public CompletionStage<Void> failAsync(@Nullable Throwable failure) {
    span.fail(failure);
    return settlement.fail(store.background, failure).thenRunAsync(() -> {}, store.callbacks);
  }

  @Override
  public void refuse() {
    span.release();
    settlement.refuse(store.blocking).join();
  }

  @Override
  public CompletionStage<Void> refuseAsync() {
    span.release();
    return settlement.refuse(store.background).thenRunAsync(() -> {}, store.callbacks);
  }

  @Override
  public Key key() {
    return won.register().key;
  }

  @Override
  public Span span() {
    return span;
  }

  @Override
  public Transactions.Watch watchTransactions() {
    return settlement.watchTransactions();
  }

  @Override
  public synchronized CompletionStage<Consumer<Transactions.End>> announceCommitAsync() {
    announced =
        announced
            .exceptionally(earlier -> false)
            .thenCompose(earlier -> settlement.announceCommit(store.background, Doubt.UNFINISHED));
    return announced
        .<Consumer<Transactions.End>>thenApply(marked -> settlement::watchedEnded)
        .whenCompleteAsync((ended, failure) -> {}, store.callbacks);
  }

  @Override
  public boolean isHeld() {
    return won instanceof Hold hold && hold.isHeld();
  }

  @Override
  public void onLost(Runnable callback) {
    requireNonNull(callback, "callback");
    if (won instanceof Hold hold) {
      hold.onLost(callback);
    }
  }

  @Override
  public long fencingToken() {
    if (won instanceof Hold hold) {
      return Fencing.tokenOf(store, hold);
    }
    throw new IllegalStateException(
        settlement + " is running unguarded, so it has no fencing token");
  }

  @Override
  public String toString() {
    return "Claim[" + settlement + "]";
  }

  private CompletableFuture<Outcome.Ran<T>> succeed(
      Route route, T value, @Nullable Codec<T> replay) {
    // The span ends with the work, so that a close() while the store is asked cannot fail it.
    span.end(new Outcome.Ran<>(value, false));
    return Run.succeed(settlement, route, replay, value);
  }
}
