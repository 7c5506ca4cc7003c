package io.github.repeatguard.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.repeatguard.Action;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.Transactions.End;
import io.github.repeatguard.VoidAction;
import io.github.repeatguard.internal.claim.Ending;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.thread.Stages;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Runs an action under a claim, and settles the key once its later work and transaction end. */
public final class Run<T extends @Nullable Object> {
  private final HeldClaim<T> claim;
  private final Store store;

  /** Null outside a transaction. */
  private final @Nullable CompletableFuture<End> transaction;

  Run(HeldClaim<T> claim, Transactions transactions) {
    this.claim = claim;
    this.store = claim.store;
    CompletableFuture<End> end = new CompletableFuture<>();
    this.transaction = transactions.afterEnd(end::complete) ? end : null;
    workOn(Thread.currentThread());
  }

  /** Returns an action whose result is null. */
  @SuppressWarnings("NullAway") // Void has no other value
  public static <X extends Exception> Action<Void, X> returningNull(VoidAction<X> action) {
    requireNonNull(action, "action");
    return () -> {
      action.run();
      return null;
    };
  }

  /** Runs an action whose caller gets the result as it is, also if that is a stage. */
  <X extends Exception> Outcome<T> call(Action<T, X> action) throws X {
    T value;
    CompletableFuture<?> later;
    try {
      value = action.run();
      later = LaterWork.in(value, store.scheduler);
    } catch (Throwable failure) {
      var unused = failed(store.direct, failure);
      throw failure;
    }
    if (later == null) {
      return succeeded(store.direct, value).join();
    }
    Route route = later.isDone() ? store.direct : store.background;
    Outcome<T> unconfirmed = new Outcome.Ran<>(value, false);
    return follow(route, later.thenApply(last -> value))
        .exceptionally(failure -> unconfirmed)
        .getNow(unconfirmed);
  }

  /** Starts an action whose result is its stage's value. */
  <X extends Exception> CompletionStage<Outcome<T>> start(
      Action<? extends CompletionStage<T>, X> action) throws X {
    CompletableFuture<T> work;
    try {
      CompletionStage<T> stage =
          requireNonNull(action.run(), "the action returned null in place of a stage");
      @SuppressWarnings("unchecked") // a stage's later work ends with that stage's value
      CompletableFuture<T> later =
          (CompletableFuture<T>) requireNonNull(LaterWork.in(stage, store.scheduler));
      work = later;
    } catch (Throwable failure) {
      var unused = failed(store.direct, failure);
      throw failure;
    }
    CompletableFuture<Outcome<T>> result = new CompletableFuture<>();
    var unused =
        follow(store.background, work)
            .handleAsync(
                (outcome, failure) ->
                    failure == null
                        ? result.complete(outcome)
                        : result.completeExceptionally(Stages.unwrap(failure)),
                store.callbacks);
    return result;
  }

  private CompletableFuture<Outcome<T>> follow(Route route, CompletableFuture<T> work) {
    workOn(null);
    return work.handle((value, failure) -> Optional.ofNullable(failure))
        .thenCompose(
            failure ->
                failure.isEmpty()
                    ? succeeded(route, work.join())
                    : failed(route, Stages.unwrap(failure.get()))
                        .thenCompose(settled -> failedFuture(failure.get())));
  }

  private CompletableFuture<Outcome<T>> succeeded(Route route, T value) {
    Ending success = claim.success(value);
    Outcome<T> unconfirmed = new Outcome.Ran<>(value, false);
    return atEnd(
        route,
        unconfirmed,
        (by, end) ->
            end == End.ROLLED_BACK
                ? claim.end(by, Ending.FREE).thenApply(freed -> unconfirmed)
                : claim.succeed(by, value, success).thenApply(ran -> ran));
  }

  private CompletableFuture<Boolean> failed(Route route, Throwable failure) {
    Ending ending = keeps(failure) ? Ending.DONE : Ending.FREE;
    return atEnd(route, false, (by, end) -> claim.end(by, ending));
  }

  /** Settles now, or else when the transaction ends, which may itself be waiting for this call. */
  private <V> CompletableFuture<V> atEnd(
      Route route, V meanwhile, BiFunction<Route, End, CompletableFuture<V>> settle) {
    if (transaction == null || transaction.isDone()) {
      return settle.apply(route, transaction == null ? End.COMMITTED : transaction.join());
    }
    var unused = transaction.thenCompose(end -> settle.apply(store.direct, end));
    return completedFuture(meanwhile);
  }

  private boolean keeps(Throwable failure) {
    try {
      return claim.request.policy().keepOnFailure().test(failure);
    } catch (Throwable e) {
      // The predicate is there because a retry after some failure does harm.
      Log.warn(
          "The keepOnFailure predicate threw, so " + claim.request.key() + " counts as done", e);
      return true;
    }
  }

  private void workOn(@Nullable Thread thread) {
    if (claim.hold != null) {
      claim.hold.worker = thread;
    }
  }
}
