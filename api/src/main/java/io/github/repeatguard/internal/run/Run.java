package io.github.repeatguard.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.repeatguard.Action;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.VoidAction;
import io.github.repeatguard.internal.claim.Answer;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.thread.Stages;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs an action on the caller's thread, and reports its end, or that of its later work. */
public final class Run<T extends @Nullable Object> {
  private final Settlement settlement;
  private final Store store;
  private final @Nullable Codec<T> codec;
  private final Consumer<Throwable> afterThrow;

  Run(Settlement settlement, @Nullable Codec<T> codec) {
    this(settlement, codec, failure -> fail(settlement, failure));
  }

  /** {@code afterThrow} settles the keys if the action throws. */
  Run(Settlement settlement, @Nullable Codec<T> codec, Consumer<Throwable> afterThrow) {
    this.afterThrow = afterThrow;
    this.settlement = settlement;
    this.store = settlement.store;
    this.codec = codec;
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

  /** Records a success. A result that nobody will store is not encoded. */
  static <T extends @Nullable Object> CompletableFuture<Outcome.Ran<T>> succeed(
      Settlement settlement, Route route, @Nullable Codec<T> codec, T value) {
    Answer.Won won = settlement.keys.get(0);
    boolean kept =
        codec != null
            && !(won instanceof Answer.Unguarded)
            && !won.register().window(settlement.policy).isZero();
    Ending done = Results.success(won.register(), kept ? codec : null, value);
    return settlement
        .succeed(route, done, value)
        .thenApply(confirmed -> new Outcome.Ran<>(value, confirmed));
  }

  /** Records a failure, on the action's thread. */
  static void fail(Settlement settlement, @Nullable Throwable failure) {
    settlement.followTransaction(false);
    var unused = settlement.fail(settlement.store.blocking, failure);
  }

  /** Runs an action whose caller gets the result as it is, also if that is a stage. */
  <X extends Exception> Outcome.Ran<T> call(Action<T, X> action) throws X {
    Started<T> started = start(action);
    T value = started.value();
    CompletableFuture<?> later = started.later();
    if (later == null) {
      return succeed(settlement, store.blocking, codec, value).join();
    }
    Route route = started.goesOn() ? store.background : store.blocking;
    Outcome.Ran<T> unconfirmed = new Outcome.Ran<>(value, false);
    return follow(route, later.thenApply(last -> value))
        .exceptionally(failure -> unconfirmed)
        .getNow(unconfirmed);
  }

  /** Starts an action whose result is its stage's value. */
  <X extends Exception> CompletionStage<Outcome<T>> callStage(
      Action<? extends CompletionStage<T>, X> action) throws X {
    Started<?> started =
        start(() -> requireNonNull(action.run(), "the action returned null in place of a stage"));
    @SuppressWarnings("unchecked") // a stage's later work ends with that stage's value
    CompletableFuture<T> work = (CompletableFuture<T>) requireNonNull(started.later());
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

  private record Started<V extends @Nullable Object>(
      V value, @Nullable CompletableFuture<?> later, boolean goesOn) {}

  @SuppressWarnings("try") // the watch is only there to be closed
  private <V extends @Nullable Object, X extends Exception> Started<V> start(Action<V, X> action)
      throws X {
    settlement.begin();
    settlement.workOn(Thread.currentThread());
    V value;
    CompletableFuture<?> later;
    // Inside a transaction, that one is the action's, and one that it begins is on its own.
    try (Transactions.Watch watch =
        settlement.transactions.current() == null ? settlement.watchTransactions() : null) {
      value = action.run();
      later = LaterWork.in(value, store.scheduler);
    } catch (Throwable failure) {
      afterThrow.accept(failure);
      throw failure;
    }
    boolean goesOn = later != null && !later.isDone();
    if (goesOn) {
      settlement.workOn(null);
    }
    settlement.followTransaction(goesOn);
    return new Started<>(value, later, goesOn);
  }

  private CompletableFuture<Outcome.Ran<T>> follow(Route route, CompletableFuture<T> work) {
    return work.handle((value, failure) -> Optional.ofNullable(failure))
        .thenCompose(
            failure ->
                failure.isEmpty()
                    ? succeed(settlement, route, codec, work.join())
                    : settlement
                        .fail(route, Stages.unwrap(failure.get()))
                        .thenCompose(settled -> failedFuture(failure.get())));
  }
}
