package io.github.repeatguard.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.repeatguard.Action;
import io.github.repeatguard.Attempt;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.TenantSource;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.internal.claim.Acquirer;
import io.github.repeatguard.internal.claim.Answer;
import io.github.repeatguard.internal.claim.BatchAcquirer;
import io.github.repeatguard.internal.claim.Bid;
import io.github.repeatguard.internal.claim.Gate;
import io.github.repeatguard.internal.claim.Hold;
import io.github.repeatguard.internal.claim.Holds;
import io.github.repeatguard.internal.claim.Operator;
import io.github.repeatguard.internal.event.Span;
import io.github.repeatguard.internal.store.Doubt;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import io.github.repeatguard.internal.thread.Stages;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** What a guard and all its views share, and the way in for every call. */
public final class Engine {
  /** Every key of a batch may wait in a provider's queue at once, and that holds 65,536. */
  private static final int MAX_BATCH = 50_000;

  private static final int MAX_TAKEOVERS = 3;
  private static final long FLUSH_NANOS = SECONDS.toNanos(1);

  public final Store store;
  public final Holds holds;
  public final Operator operator;
  private final Acquirer acquirer;
  private final BatchAcquirer batches;
  private final Transactions transactions;
  private final TenantSource tenants;

  public Engine(Store store, Transactions transactions, TenantSource tenants) {
    this.store = store;
    this.transactions = transactions;
    this.tenants = tenants;
    this.holds = new Holds(store.scheduler);
    this.operator = new Operator(store, holds);
    this.acquirer = new Acquirer(store, holds);
    this.batches = new BatchAcquirer(store, holds, acquirer);
  }

  /** Returns the register of a key, in the calling thread's tenant. */
  public Register register(Key key) {
    String tenant = tenants.current();
    return store.register(
        tenant == null || tenant.isBlank() ? key : requireNonNull(key, "key").inTenant(tenant));
  }

  public <T extends @Nullable Object> Attempt<T> acquire(Key key, Request<T> request) {
    Call<T> call = call(request, Call.Shape.CLAIM);
    Bid bid = bid(call, key, request);
    Span span = spanOf(bid);
    return Spans.inside(span, () -> acquire(call, bid, span), Spans::endUnlessClaimed);
  }

  private <T extends @Nullable Object> Attempt<T> acquire(Call<T> call, Bid bid, Span span) {
    Answer answer = ask(call, bid);
    if (answer instanceof Answer.Taken taken) {
      return call.repeat(bid, taken);
    }
    Settlement settlement = call.settlement(List.of((Answer.Won) answer));
    settlement.begin();
    return call.claim(settlement, span);
  }

  public <T extends @Nullable Object> CompletionStage<Attempt<T>> acquireAsync(
      Key key, Request<T> request) {
    Call<T> call = call(request, Call.Shape.CLAIM);
    Bid bid = bid(call, key, request);
    Span span = spanOf(bid);
    return Spans.inside(span, () -> acquireAsync(call, bid, span), Spans::endAfter);
  }

  private <T extends @Nullable Object> CompletionStage<Attempt<T>> acquireAsync(
      Call<T> call, Bid bid, Span span) {
    CompletableFuture<Attempt<T>> result = new CompletableFuture<>();
    var unused =
        acquirer
            .acquire(store.background(Work.STORE, () -> !result.isDone()), bid)
            .thenCompose(answer -> handOver(call, bid, span, answer, result))
            .exceptionallyAsync(
                failure -> result.completeExceptionally(Stages.unwrap(failure)), store.callbacks);
    return result;
  }

  /** Completes the user's stage, on a thread that its dependents may block. */
  private <T extends @Nullable Object> CompletableFuture<Boolean> handOver(
      Call<T> call, Bid bid, Span span, Answer answer, CompletableFuture<Attempt<T>> result) {
    if (answer instanceof Answer.Taken taken) {
      return CompletableFuture.supplyAsync(
          () -> result.complete(call.repeat(bid, taken)), store.callbacks);
    }
    Settlement settlement = call.settlement(List.of((Answer.Won) answer));
    return settlement
        .prepare(store.background)
        .thenComposeAsync(
            ready ->
                settlement
                    .checkHeld(store.background)
                    .thenCompose(
                        held ->
                            result.complete(call.claim(settlement, span))
                                ? completedFuture(true)
                                : settlement.refuse(store.background)),
            store.callbacks);
  }

  public <T extends @Nullable Object, X extends Exception> Outcome<T> run(
      Key key, Request<T> request, Action<T, X> action) throws X {
    Call<T> call = call(request, Call.Shape.ACTION);
    Bid bid = bid(call, key, request);
    Action<Outcome<T>, X> step =
        () -> {
          Answer answer = ask(call, bid);
          return answer instanceof Answer.Won won
              ? call.run(won).call(action)
              : call.repeat(bid, (Answer.Taken) answer);
        };
    return Spans.inside(spanOf(bid), step, Span::end);
  }

  public <T extends @Nullable Object, X extends Exception> CompletionStage<Outcome<T>> runStage(
      Key key, Request<T> request, Action<? extends CompletionStage<T>, X> action) throws X {
    Call<T> call = call(request, Call.Shape.STAGE);
    Bid bid = bid(call, key, request);
    Action<CompletionStage<Outcome<T>>, X> step =
        () -> {
          Answer answer = ask(call, bid);
          return answer instanceof Answer.Won won
              ? call.run(won).callStage(action)
              : completedFuture(call.repeat(bid, (Answer.Taken) answer));
        };
    return Spans.inside(spanOf(bid), step, Spans::endAfter);
  }

  /** Like {@link #run}, and on a key in doubt first asks what became of the earlier call. */
  public <T extends @Nullable Object, X extends Exception> Outcome<T> runOrRecover(
      Key key, Request<T> request, Action<T, X> action, Action<Optional<T>, X> recover) throws X {
    Call<T> call = call(request, Call.Shape.ACTION);
    Bid bid = bid(call, key, request);
    return Spans.inside(
        spanOf(bid), () -> runOrRecover(call, bid, request, action, recover), Span::end);
  }

  private <T extends @Nullable Object, X extends Exception> Outcome<T> runOrRecover(
      Call<T> call,
      Bid bid,
      Request<T> request,
      Action<T, X> action,
      Action<Optional<T>, X> recover)
      throws X {
    for (int tries = 0; ; tries++) {
      Answer answer = ask(call, bid);
      if (!(answer instanceof Answer.Taken taken)) {
        return call.run((Answer.Won) answer).call(action);
      }
      boolean doubt =
          taken.value().state == State.IN_DOUBT && bid.register().isSameRequest(taken.value());
      if (!doubt || tries == MAX_TAKEOVERS) {
        return call.repeat(bid, taken);
      }
      Hold hold = acquirer.takeOver(bid, taken).orElse(null);
      if (hold != null) {
        Optional<T> found = recover(hold, request, recover);
        return found.isEmpty()
            ? call.run(hold).call(action)
            : call.report(bid.register(), new Outcome.Replayed<>(found.get()));
      }
    }
  }

  /** Leaves the hold as it is for an empty answer, and otherwise settles it. */
  private <T extends @Nullable Object, X extends Exception> Optional<T> recover(
      Hold hold, Request<T> request, Action<Optional<T>, X> recover) throws X {
    Optional<T> found;
    try {
      found = requireNonNull(recover.run(), "recover returned null in place of an Optional");
    } catch (Throwable failure) {
      hold.settle(store.blocking, Ending.inDoubt(Doubt.VANISHED)).join();
      throw failure;
    }
    found.ifPresent(
        value ->
            hold.settle(store.blocking, Results.success(hold.register(), request.codec(), value))
                .join());
    return found;
  }

  public <X extends Exception> List<Outcome<Void>> runAll(
      List<Key> keys, Request<Void> request, StageRunner.BatchStep<X> step) throws X {
    checkBatch(keys);
    holds.checkOpen();
    Call<Void> call = call(request, Call.Shape.ACTION);
    List<Bid> bids = keys.stream().map(key -> bid(call, key, request)).toList();
    Batch batch = new Batch(call, bids);
    return Spans.inside(
        bids.isEmpty()
            ? Span.NONE
            : store.events.startSpan(bids.get(0).register().key, bids.size()),
        () ->
            batch.run(
                batches.acquire(call.route(), batch.distinctBids(), request.policy().waitUpTo()),
                step),
        Spans::endBatch);
  }

  /** Refuses a batch that is too large. */
  public static void checkBatch(List<?> batch) {
    if (batch.size() > MAX_BATCH) {
      throw new IllegalArgumentException(
          "A batch may have " + MAX_BATCH + " requests, but has " + batch.size() + "; split it");
    }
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

  private <T extends @Nullable Object> Call<T> call(Request<T> request, Call.Shape shape) {
    return new Call<>(store, transactions, request, shape);
  }

  /** A form token is unguessable and one user's, and is often taken before the tenant is known. */
  private Bid bid(Call<?> call, Key key, Request<?> request) {
    return call.bid(request.gate().equals(Gate.KEY) ? register(key) : store.register(key));
  }

  private Span spanOf(Bid bid) {
    return store.events.startSpan(bid.register().key, 1);
  }

  private Answer ask(Call<?> call, Bid bid) {
    // What a caller reads through its own transaction is not for sharing with other waiters.
    return bid.connection() == null
        ? Stages.join(acquirer.acquire(store.blocking, bid))
        : batches.acquire(call.route(), bid);
  }
}
