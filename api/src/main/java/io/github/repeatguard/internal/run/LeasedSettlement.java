package io.github.repeatguard.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.Policy;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.Transactions.End;
import io.github.repeatguard.internal.claim.Answer;
import io.github.repeatguard.internal.claim.Hold;
import io.github.repeatguard.internal.store.Doubt;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Settles keys that are held by leases, outside any transaction of the caller's.
 *
 * <p>If that transaction is on the store's own database, the keys are linked to it: it writes a
 * commit entry, by which any reader can tell how it ended. Otherwise the store hears of the commit
 * beforehand, so that a holder who vanishes in it leaves a doubt.
 */
final class LeasedSettlement extends Settlement {

  private final List<Hold> holds = new ArrayList<>(1);

  /** The route through the transaction that the keys are linked to, if any. */
  private final @Nullable Route connection;

  /** The transaction that was followed, or null for none. Set before the action's end is known. */
  private @Nullable CompletableFuture<End> transaction;

  private @Nullable Object transactionId;

  LeasedSettlement(
      Store store,
      Policy policy,
      List<Answer.Won> keys,
      Transactions transactions,
      @Nullable Route connection) {
    super(store, policy, keys, transactions);
    this.connection = connection;
    for (Answer.Won key : keys) {
      if (key instanceof Hold hold) {
        holds.add(hold);
      }
    }
  }

  @Override
  CompletableFuture<Boolean> prepare(Route route) {
    if (connection == null && !policy.atMostOnce()) {
      return completedFuture(true);
    }
    CompletableFuture<Boolean> marked =
        connection == null
            ? mark(route, Ending.pending(Doubt.VANISHED))
            : all(connection, holds, (by, hold) -> hold.link(by))
                .thenCompose(written -> mark(route, link(Verdict.ofUnfinished(policy))));
    return marked.exceptionallyCompose(failure -> abandon(route, failure));
  }

  @Override
  void followTransaction(boolean workGoesOn) {
    CompletableFuture<End> end = new CompletableFuture<>();
    if (follow(end::complete, () -> beforeCommit(end))) {
      transaction = end;
      transactionId = transactions.current();
    }
  }

  private void beforeCommit(CompletableFuture<End> end) {
    if (connection == null) {
      announceCommit(Doubt.UNKNOWN_COMMIT);
    } else if (!end.isDone()
        && !Stages.join(all(connection, holds, (by, hold) -> hold.isLinked(by)))) {
      // A savepoint that the manager does not know of has undone the work.
      end.complete(End.ROLLED_BACK);
    }
  }

  @Override
  CompletableFuture<Boolean> announceCommit(Route route, Doubt ifVanished) {
    return connection == null ? mark(route, Ending.pending(ifVanished)) : completedFuture(true);
  }

  @Override
  CompletableFuture<Boolean> settle(Route route, Verdict verdict, Consumer<Boolean> onSuccess) {
    CompletableFuture<End> end = transaction;
    if (verdict.isCertain() || (end == null && connection == null)) {
      return write(route, verdict.withNoTransaction(), onSuccess);
    } else if (end == null) {
      // Nobody will say how this transaction ends, so each reader finds out for itself.
      return write(route, link(verdict), held -> onSuccess.accept(false)).thenApply(held -> false);
    }
    holds.forEach(hold -> hold.awaitCommit(transactionId, verdict.committed()));
    CompletableFuture<Boolean> told =
        end.isDone() || connection == null
            ? completedFuture(true)
            : all(route, holds, (by, hold) -> hold.mark(by, link(verdict)))
                .exceptionally(failure -> false);
    return told.thenCompose(
        any -> {
          if (end.isDone()) {
            return writeAfter(route, end.join(), verdict, onSuccess);
          }
          var unused = end.thenCompose(how -> writeAfter(store.blocking, how, verdict, onSuccess));
          return completedFuture(false);
        });
  }

  private CompletableFuture<Boolean> writeAfter(
      Route route, End end, Verdict verdict, Consumer<Boolean> onSuccess) {
    if (end == End.UNKNOWN && connection != null) {
      return write(route, link(verdict), held -> {}).thenApply(held -> false);
    }
    boolean committed = end == End.COMMITTED;
    return write(route, verdict.after(end), committed ? onSuccess : held -> {})
        .thenApply(held -> held && committed);
  }

  private CompletableFuture<Boolean> write(Route route, Ending ending, Consumer<Boolean> then) {

    return all(route, keys, (by, key) -> key.settle(by, ending))
        .thenApply(
            confirmed -> {
              then.accept(confirmed);
              return confirmed;
            });
  }

  private CompletableFuture<Boolean> mark(Route route, Ending ending) {
    return all(route, holds, (by, hold) -> hold.mark(by, ending))
        .handle(
            (held, failure) -> {
              if (failure == null && !held) {
                throw new StoreException(
                    "The lease on "
                        + this
                        + " was lost and another call has the key, so this one must stop");
              } else if (failure != null
                  && !(policy.runOnStoreFailure() && Store.isOutage(failure))) {
                throw new CompletionException(Stages.unwrap(failure));
              }
              return failure == null;
            });
  }

  private static Ending link(Verdict verdict) {
    return Ending.linked(verdict.committed(), verdict.rolledBack());
  }
}
