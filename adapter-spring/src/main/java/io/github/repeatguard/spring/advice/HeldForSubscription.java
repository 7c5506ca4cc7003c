package io.github.repeatguard.spring.advice;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.repeatguard.Attempt;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.Transactions.End;
import io.github.repeatguard.internal.event.Span;
import io.github.repeatguard.internal.method.GuardedCall;
import io.github.repeatguard.internal.run.LaterWork;
import io.github.repeatguard.internal.run.ManagedClaim;
import io.github.repeatguard.spring.operations.ReactiveSpans;
import io.github.repeatguard.spring.transaction.CommitWatch;
import io.github.repeatguard.spring.transaction.FollowedTransaction;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Holds the key of one subscription to a method's Mono, from its first attempt until its last one
 * has ended, and the transaction that this ran in. Nothing here blocks.
 */
final class HeldForSubscription {
  private final SingleCall call;
  private volatile @Nullable Throwable refusal;

  // Guarded by this.
  private @Nullable Run last;
  private boolean over;

  HeldForSubscription(SingleCall call) {
    this.call = call;
  }

  /** Returns what the guard gave the last attempt in place of running the method. */
  @Nullable Throwable refusal() {
    return refusal;
  }

  /** Runs the method if the guard agrees, once an earlier attempt that was cancelled has ended. */
  Mono<Object> attempt(RepeatGuard guard, ProxyMethodInvocation method) {
    Run run = new Run();
    Run earlier;
    synchronized (this) {
      earlier = last;
      last = run;
      if (over) {
        run.isLast.complete(null);
      }
    }
    refusal = null;
    Mono<Attempt<Object>> asked =
        earlier == null ? ask(guard) : earlier.handOverTo(run).switchIfEmpty(ask(guard));
    return Monos.outlasting(Mono.deferContextual(context -> run.start(asked, method, context)));
  }

  /** Settles the key as soon as that is possible, and waits for the store if it is possible now. */
  Mono<Void> settle() {
    Run run;
    synchronized (this) {
      over = true;
      run = last;
    }
    return run == null ? Mono.empty() : run.settle();
  }

  private Mono<Attempt<Object>> ask(RepeatGuard guard) {
    return ReactiveSpans.ask(() -> acquire(guard, call.prepared()));
  }

  @SuppressWarnings("unchecked") // a claim with no codec ignores its value
  private static CompletionStage<Attempt<Object>> acquire(RepeatGuard guard, GuardedCall call) {
    RepeatGuard view = guard.with(call.policy());
    Codec<Object> codec = call.replay();
    return codec == null
        ? (CompletionStage<Attempt<Object>>) (CompletionStage<?>) view.tryAcquireAsync(call.key())
        : view.tryAcquireAsync(call.key(), codec);
  }

  /** One attempt. Its plain fields are written before {@link #work} completes. */
  private final class Run {
    /** Completes with the claim when the method's work has ended, or with null if none ran. */
    final CompletableFuture<@Nullable ManagedClaim<Object>> work = new CompletableFuture<>();

    final CompletableFuture<End> transaction = new CompletableFuture<>();
    final CompletableFuture<@Nullable Void> isLast = new CompletableFuture<>();
    final CompletableFuture<?> settled =
        CompletableFuture.allOf(work, transaction, isLast).thenCompose(all -> write());

    /** Stands for the transaction that it runs in, if there is one. */
    private @Nullable Object followed;

    private @Nullable ManagedClaim<Object> claim;
    private @Nullable Object value;
    private @Nullable Throwable failure;

    Mono<Object> start(
        Mono<Attempt<Object>> answer, ProxyMethodInvocation method, ContextView context) {
      followed =
          Transactional.PRESENT ? FollowedTransaction.follow(context, work, this::ended) : null;
      if (followed == null) {
        transaction.complete(End.COMMITTED);
      }
      // The guard's threads suit a method that blocks, but it starts more for one that computes.
      Scheduler threads =
          Schedulers.isInNonBlockingThread() ? Schedulers.parallel() : Schedulers.immediate();
      return answer
          .flatMap(
              attempt ->
                  attempt instanceof Outcome.Repeat<Object> repeat
                      ? Mono.justOrEmpty(call.prepared().answer(repeat))
                      : runOn(threads, (ManagedClaim<Object>) attempt, method, context))
          .doOnError(thrown -> refusal = claim == null ? thrown : null)
          .doOnError(thrown -> failure = thrown)
          .doOnTerminate(() -> work.complete(claim))
          .onErrorResume(
              thrown -> Mono.fromFuture(failedFuture(thrown).handle(SingleCall::recover)));
    }

    private Mono<Object> runOn(
        Scheduler threads,
        ManagedClaim<Object> held,
        ProxyMethodInvocation method,
        ContextView context) {
      claim = held;
      return Monos.of(() -> run(held, method, context)).subscribeOn(threads);
    }

    @SuppressWarnings("try") // the watch and the scope are only there to be closed
    private Mono<Object> run(
        ManagedClaim<Object> held, ProxyMethodInvocation method, ContextView context) {
      Context inside = ReactiveSpans.inside(held.span(), Context.of(context));
      // Inside a transaction, that one is the method's, and one that it begins is on its own.
      if (followed == null) {
        inside = new CommitWatch(() -> !work.isDone(), held::announceCommitAsync).addTo(inside);
      }
      Served served = context.<Served>getOrEmpty(Served.class).orElse(Served.NOBODY);
      CompletableFuture<Object> result;
      try (Transactions.Watch watch = held.watchTransactions();
          Span.Scope scope = held.span().enter()) {
        result = served.during(Monos.of(method::proceed).contextWrite(inside)::toFuture);
      }
      return Mono.fromFuture(result).doOnSuccess(given -> judge(given, method));
    }

    private void judge(@Nullable Object result, ProxyMethodInvocation method) {
      if (result != null && LaterWork.kindOf(result.getClass()) != LaterWork.Kind.NONE) {
        throw new IllegalArgumentException(
            "The result of "
                + method.getMethod()
                + " is a "
                + result.getClass().getName()
                + ", whose work the guard cannot follow, so it is not recorded as done. Wait for"
                + " that work inside the method.");
      }
      value = call.judge(result, method.getArguments());
    }

    private CompletionStage<?> ended(End end) {
      transaction.complete(end);
      return isLast.isDone() && work.isDone() ? settled : completedFuture(null);
    }

    /** Gives the claim to the next attempt, unless this one may have left work behind. */
    Mono<Attempt<Object>> handOverTo(Run next) {
      return Mono.fromFuture(work, /* suppressCancel= */ true)
          // A transaction that they share cannot end before the next attempt has.
          .delayUntil(
              held ->
                  Objects.equals(followed, next.followed)
                      ? Mono.empty()
                      : Mono.fromFuture(transaction, /* suppressCancel= */ true))
          .flatMap(
              held -> {
                boolean leftNothing =
                    (followed != null && transaction.isDone())
                        ? transaction.join() == End.ROLLED_BACK
                        : failure != null;
                return leftNothing && !isLast.isDone() && held.isHeld()
                    ? Mono.<Attempt<Object>>just(held)
                    : settle().then(Mono.empty());
              });
    }

    /** It cannot wait for a caller's transaction, which waits for the result. */
    Mono<Void> settle() {
      isLast.complete(null);
      return work.isDone() && transaction.isDone()
          ? Mono.fromFuture(settled, /* suppressCancel= */ true).then()
          : Mono.empty();
    }

    @SuppressWarnings("NullAway") // an empty Mono's value is null
    private CompletionStage<?> write() {
      if (claim == null) {
        return completedFuture(null);
      }
      return failure == null && transaction.join() == End.COMMITTED
          ? claim.completeAsync(value)
          : claim.failAsync(failure);
    }
  }
}
