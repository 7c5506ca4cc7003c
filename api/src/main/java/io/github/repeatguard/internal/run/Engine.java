package io.github.repeatguard.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.repeatguard.Action;
import io.github.repeatguard.Attempt;
import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.internal.claim.Acquirer;
import io.github.repeatguard.internal.claim.Answer;
import io.github.repeatguard.internal.claim.Bid;
import io.github.repeatguard.internal.claim.Ending;
import io.github.repeatguard.internal.claim.Hold;
import io.github.repeatguard.internal.claim.Holds;
import io.github.repeatguard.internal.claim.Operator;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What a guard and all its views share, and the way in for every call. */
public final class Engine {
  private static final long FLUSH_NANOS = SECONDS.toNanos(1);

  public final Store store;
  public final Holds holds;
  public final Operator operator;
  private final Acquirer acquirer;
  private final Transactions transactions;

  public Engine(Store store, Transactions transactions) {
    this.store = store;
    this.transactions = transactions;
    this.holds = new Holds(store.scheduler);
    this.operator = new Operator(store, holds);
    this.acquirer = new Acquirer(store, holds);
  }

  public <T extends @Nullable Object> Attempt<T> acquire(Request<T> request) {
    Bid bid = bid(request);
    return Stages.join(
        acquirer
            .acquire(store.direct, bid)
            .handle((answer, failure) -> attempt(request, bid, answer, failure)));
  }

  public <T extends @Nullable Object> CompletionStage<Attempt<T>> acquireAsync(Request<T> request) {
    Bid bid = bid(request);
    CompletableFuture<Attempt<T>> result = new CompletableFuture<>();
    BiConsumer<@Nullable Answer, @Nullable Throwable> deliver =
        (answer, failure) -> {
          try {
            if (answer instanceof Hold hold && !hold.isHeld()) {
              var unused = hold.settle(store.background, Ending.FREE);
              throw new StoreException(
                  "The lease on "
                      + request.key()
                      + " passed before its claim was handed over, so nothing ran");
            }
            Attempt<T> attempt = attempt(request, bid, answer, failure);
            if (!result.complete(attempt) && attempt instanceof Claim<T> unwanted) {
              var unused = unwanted.closeAsync();
            }
          } catch (Throwable e) {
            result.completeExceptionally(Stages.unwrap(e));
          }
        };
    Route route = store.background(Work.STORE, () -> !result.isDone());
    var unused = acquirer.acquire(route, bid).whenCompleteAsync(deliver, store.callbacks);
    return result;
  }

  public <T extends @Nullable Object, X extends Exception> Outcome<T> run(
      Request<T> request, Action<T, X> action) throws X {
    Attempt<T> attempt = acquire(request);
    return attempt instanceof HeldClaim<T> claim
        ? new Run<>(claim, transactions).call(action)
        : (Outcome.Repeat<T>) attempt;
  }

  public <T extends @Nullable Object, X extends Exception> CompletionStage<Outcome<T>> runStage(
      Request<T> request, Action<? extends CompletionStage<T>, X> action) throws X {
    Attempt<T> attempt = acquire(request);
    return attempt instanceof HeldClaim<T> claim
        ? new Run<>(claim, transactions).start(action)
        : completedFuture((Outcome.Repeat<T>) attempt);
  }

  public void close(Duration grace) {
    if (holds.refuseNew()) {
      holds.drain(grace);
      boolean interrupted = Thread.interrupted();
      try {
        store.events.flush(FLUSH_NANOS);
      } catch (InterruptedException e) {
        interrupted = true;
      }
      store.scheduler.close();
      store.close();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private Bid bid(Request<?> request) {
    return new Bid(store.register(request.key()), request.gate(), request.policy());
  }

  private <T extends @Nullable Object> Attempt<T> attempt(
      Request<T> request, Bid bid, @Nullable Answer answer, @Nullable Throwable failure) {
    Key key = request.key();
    if (answer instanceof Answer.Taken taken) {
      Outcome.Repeat<T> repeat = Results.repeatOf(bid.register(), taken.value(), request.codec());
      store.events.publish(listener -> listener.onOutcome(key, repeat));
      return repeat;
    } else if (failure != null) {
      if (!request.policy().runOnStoreFailure() || !Store.isOutage(failure)) {
        throw new CompletionException(Stages.unwrap(failure));
      }
      Log.warn("Running " + key + " unguarded: " + Stages.unwrap(failure).getMessage());
    }
    return new HeldClaim<>(store, request, (Hold) answer);
  }
}
