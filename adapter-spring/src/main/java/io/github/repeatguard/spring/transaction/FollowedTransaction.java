package io.github.repeatguard.spring.transaction;

import io.github.repeatguard.Transactions.End;
import io.github.repeatguard.internal.run.ManagedClaim;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Ties one call to the reactive transaction that it runs in. As with {@link OpenTransaction}, what
 * counts is whether the commit was sent, and not Spring's label for its failure.
 */
public final class FollowedTransaction implements TransactionSynchronization {
  private final Mono<ManagedClaim<?>> work;
  private final Function<End, CompletionStage<?>> ended;

  /** Who hears the end, once the store has been told of the commit. */
  private volatile @Nullable Consumer<End> announced;

  private volatile boolean refused;
  private volatile boolean undone;

  private FollowedTransaction(
      CompletableFuture<? extends @Nullable ManagedClaim<?>> work,
      Function<End, CompletionStage<?>> ended) {
    this.work = Mono.fromFuture(work, /* suppressCancel= */ true);
    this.ended = ended;
  }

  /**
   * Follows the subscriber's transaction, and returns what stands for it, or null if there is none.
   *
   * @param work completes when the call's work has ended, with its claim if it ran
   * @param ended hears the end, and gives what the transaction's own caller waits for
   */
  public static @Nullable Object follow(
      ContextView context,
      CompletableFuture<? extends @Nullable ManagedClaim<?>> work,
      Function<End, CompletionStage<?>> ended) {
    TransactionSynchronizationManager transaction = openIn(context);
    if (transaction == null) {
      return null;
    }
    transaction.registerSynchronization(new FollowedTransaction(work, ended));
    return context.get(TransactionContext.class);
  }

  /** Tells the calls in the subscriber's transaction that the database has rolled it back. */
  static Mono<Void> commitWasRefused() {
    return Mono.deferContextual(
        context -> {
          callsIn(context).forEach(call -> call.refused = true);
          return Mono.empty();
        });
  }

  /** Returns a new set of the calls in the subscriber's transaction. */
  static Set<FollowedTransaction> callsIn(ContextView context) {
    Set<FollowedTransaction> calls = new HashSet<>();
    TransactionSynchronizationManager transaction = openIn(context);
    if (transaction != null) {
      for (TransactionSynchronization each : transaction.getSynchronizations()) {
        if (each instanceof FollowedTransaction call) {
          calls.add(call);
        }
      }
    }
    return calls;
  }

  /** Ends this call's part in the transaction, after a rollback to a savepoint from before it. */
  Mono<Void> wasUndone() {
    undone = true;
    return Mono.fromCompletionStage(() -> ended.apply(End.ROLLED_BACK)).then();
  }

  private static @Nullable TransactionSynchronizationManager openIn(ContextView context) {
    return context
        .<TransactionContext>getOrEmpty(TransactionContext.class)
        .map(TransactionSynchronizationManager::new)
        .filter(open -> open.isSynchronizationActive() && open.isActualTransactionActive())
        .orElse(null);
  }

  @Override
  public Mono<Void> beforeCommit(boolean readOnly) {
    return work.filter(claim -> !undone)
        .flatMap(claim -> Mono.fromCompletionStage(claim.announceCommitAsync()))
        .doOnNext(listener -> announced = listener)
        .then();
  }

  /**
   * A cancellation rolls the transaction back, and does not stop the work. If the rollback did not
   * wait, the rest of the work would commit by itself.
   */
  @Override
  public Mono<Void> beforeCompletion() {
    return work.then();
  }

  @Override
  public Mono<Void> afterCompletion(int status) {
    // A call that another synchronization makes is too late to be told before the commit.
    Mono<Void> late =
        status == STATUS_COMMITTED && announced == null
            ? beforeCommit(false).onErrorComplete()
            : Mono.empty();
    return late.then(Mono.fromCompletionStage(() -> end(status))).then();
  }

  private CompletionStage<?> end(int status) {
    Consumer<End> listener = announced;
    End failed = listener == null || refused ? End.ROLLED_BACK : End.UNKNOWN;
    End end = status == STATUS_COMMITTED ? End.COMMITTED : failed;
    if (listener != null) {
      listener.accept(end);
    }
    return ended.apply(end);
  }
}
