package io.github.repeatguard;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Scheduler.Work;
import io.github.repeatguard.Transactions.End;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs an action under a claim, and settles the key once its stage and transaction have ended. */
public final class Run<T extends @Nullable Object> {
  /**
   * What an action returns to have its key settled with the stage's value instead of the stage, and
   * to learn when that is over.
   */
  public record Later<V extends @Nullable Object>(
      CompletionStage<V> work, CompletableFuture<Outcome<V>> settled) {}

  private final HeldClaim<T> claim;

  /** Null outside a transaction. */
  private final @Nullable CompletableFuture<End> transaction;

  /** Called on the action's thread, when it has returned or thrown. */
  private Run(HeldClaim<T> claim) {
    this.claim = claim;
    CompletableFuture<End> end = new CompletableFuture<>();
    boolean open = false;
    try {
      open = claim.engine.transactions.afterEnd(end::complete);
    } catch (Throwable e) {
      Log.warn("Could not follow the transaction of " + claim.key + "; settling it now", e);
    }
    this.transaction = open ? end : null;
  }

  static <T extends @Nullable Object, X extends Exception> Outcome<T> under(
      Attempt<T> attempt, Action<T, X> action) throws X {
    if (!(attempt instanceof HeldClaim<T> claim)) {
      return (Outcome.Repeat<T>) attempt;
    }
    T value;
    try {
      value = action.run();
    } catch (Throwable failure) {
      new Run<>(claim).failed(failure);
      throw failure;
    }
    Run<T> run = new Run<>(claim);
    if (value instanceof Later<?>) {
      @SuppressWarnings("unchecked") // whoever returns a Later gives a codec for the stage's value
      Later<T> later = (Later<T>) value;
      run.follow(later.work(), later.settled());
      return new Outcome.Ran<>(value, false);
    }
    return value instanceof CompletionStage<?> stage
        ? run.returned(value, stage)
        : run.succeeded(value);
  }

  static <T extends @Nullable Object> CompletionStage<Outcome<T>> async(
      Attempt<T> attempt, Supplier<? extends CompletionStage<T>> action) {
    if (!(attempt instanceof HeldClaim<T> claim)) {
      return CompletableFuture.completedFuture((Outcome.Repeat<T>) attempt);
    }
    CompletionStage<T> work;
    try {
      work = requireNonNull(action.get(), "the action returned null in place of a stage");
    } catch (Throwable failure) {
      work = CompletableFuture.failedFuture(failure);
    }
    CompletableFuture<Outcome<T>> settled = new CompletableFuture<>();
    new Run<>(claim).follow(work, settled);
    return settled;
  }

  @SuppressWarnings("NullAway") // Void has no other value
  static <X extends Exception> Action<Void, X> returningNull(VoidAction<X> action) {
    requireNonNull(action, "action");
    return () -> {
      action.run();
      return null;
    };
  }

  /** Returns what a stage failed with, less the wrapper that dependent stages add. */
  static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }

  /** The action's result is itself a stage, which its caller gets as it is. */
  private Outcome<T> returned(T value, CompletionStage<?> stage) {
    CompletableFuture<T> work = new CompletableFuture<>();
    var unused =
        stage.handle(
            (ignored, failure) ->
                failure == null ? work.complete(value) : work.completeExceptionally(failure));
    if (!work.isDone()) {
      follow(work, new CompletableFuture<>());
    } else if (!work.isCompletedExceptionally()) {
      return succeeded(value);
    } else {
      var unusedFailure = work.whenComplete((ignored, failure) -> failed(unwrap(failure)));
    }
    return new Outcome.Ran<>(value, false);
  }

  /** The thread that completes a stage may be an event loop, so a worker talks to the store. */
  private void follow(CompletionStage<T> work, CompletableFuture<Outcome<T>> settled) {
    BiConsumer<T, @Nullable Throwable> settle =
        (value, failure) -> {
          if (failure == null) {
            settled.complete(succeeded(value));
          } else {
            failed(unwrap(failure));
            settled.completeExceptionally(unwrap(failure));
          }
        };
    Scheduler scheduler = claim.engine.scheduler;
    var unused = work.whenCompleteAsync(settle, task -> scheduler.execute(Work.SETTLING, task));
  }

  private Outcome<T> succeeded(T value) {
    byte[] encoded = claim.encode(value);
    if (transaction == null) {
      return claim.succeed(value, encoded);
    }
    Outcome<T> unconfirmed = new Outcome.Ran<>(value, false);
    return transaction
        .thenApply(
            end -> {
              if (end == End.ROLLED_BACK) {
                claim.close();
                return unconfirmed;
              }
              return claim.succeed(value, encoded);
            })
        .getNow(unconfirmed);
  }

  private void failed(Throwable failure) {
    Runnable settle = keeps(failure) ? claim::keep : claim::close;
    if (transaction == null) {
      settle.run();
    } else {
      var unused = transaction.thenRun(settle);
    }
  }

  private boolean keeps(Throwable failure) {
    try {
      return claim.policy.keepOnFailure().test(failure);
    } catch (Throwable e) {
      // The predicate is there because a retry after some failure does harm.
      Log.warn("The keepOnFailure predicate threw, so " + claim.key + " counts as done", e);
      return true;
    }
  }
}
