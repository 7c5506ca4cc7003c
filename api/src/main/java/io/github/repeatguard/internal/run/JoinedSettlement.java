package io.github.repeatguard.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.Policy;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.Transactions.End;
import io.github.repeatguard.internal.claim.Answer;
import io.github.repeatguard.internal.claim.JoinedRow;
import io.github.repeatguard.internal.store.Doubt;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.StoreException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Settles keys whose entries are rows of the caller's transaction. It writes what a commit is to
 * mean, and the database does the rest.
 */
final class JoinedSettlement extends Settlement {
  private final Route connection;
  private final List<JoinedRow> rows;
  private final CompletableFuture<End> end = new CompletableFuture<>();
  private boolean followed;
  private boolean workGoesOn;

  JoinedSettlement(
      Store store,
      Policy policy,
      List<Answer.Won> keys,
      Transactions transactions,
      Route connection) {
    super(store, policy, keys, transactions);
    this.connection = connection;
    this.rows = keys.stream().map(JoinedRow.class::cast).toList();
  }

  @Override
  void followTransaction(boolean workGoesOn) {
    this.followed = follow(end::complete, () -> announceCommit(Doubt.UNKNOWN_COMMIT));
    this.workGoesOn = workGoesOn;
    if (workGoesOn) {
      // The commit may come first, and the connection is not this library's to use afterwards.
      write(Verdict.ofUnfinished(policy).committed());
    }
  }

  @Override
  CompletableFuture<Boolean> announceCommit(Route route, Doubt ifVanished) {
    return end.isDone()
        ? CompletableFuture.completedFuture(true)
        : all(connection, rows, (by, row) -> row.refresh(by));
  }

  @Override
  CompletableFuture<Boolean> settle(Route route, Verdict verdict, Consumer<Boolean> onSuccess) {
    if (workGoesOn) {
      afterCommit(() -> rows.forEach(row -> row.amend(verdict.committed())));
    } else if (verdict.success()) {
      write(verdict.committed());
    } else {
      // If this fails, the action's own failure has most likely ended the transaction.
      var unused = all(connection, rows, (by, row) -> row.settle(by, verdict.committed()));
    }
    afterCommit(() -> onSuccess.accept(end.getNow(End.UNKNOWN) == End.COMMITTED));
    return completedFuture(false);
  }

  private void write(Ending ending) {
    if (!Stages.join(all(connection, rows, (by, row) -> row.settle(by, ending)))) {
      throw new StoreException(
          "The transaction no longer holds "
              + this
              + ", so it was rolled back during the action. Do not commit it.");
    }
  }

  private void afterCommit(Runnable step) {
    if (!followed) {
      step.run();
      return;
    }
    var unused =
        end.thenAccept(
            how -> {
              if (how != End.ROLLED_BACK) {
                step.run();
              }
            });
  }
}
