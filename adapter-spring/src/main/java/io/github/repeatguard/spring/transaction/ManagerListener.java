package io.github.repeatguard.spring.transaction;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.util.function.SingletonSupplier;

/** Hears one manager begin a transaction, and the last moment before it sends the commit. */
final class ManagerListener implements TransactionExecutionListener {
  /** Found late, since JPA's factory may still be starting in the background. */
  private final Supplier<TransactionResource> resource;

  ManagerListener(Object manager) {
    this.resource = SingletonSupplier.of(() -> TransactionResource.of(manager));
  }

  @Override
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    if (failure == null && ownsTheThread(transaction)) {
      var unused =
          OpenTransaction.begin(
              resource.get(), transaction.isReadOnly() ? List.of() : SpringTransactions.watches());
    }
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    // JPA's manager goes through the motions of a commit for a transaction that is doomed.
    OpenTransaction open =
        ownsTheThread(transaction) && !transaction.isRollbackOnly()
            ? OpenTransaction.current()
            : null;
    if (open != null) {
      open.commitIsNext();
    }
  }

  private static boolean ownsTheThread(TransactionExecution transaction) {
    return transaction instanceof DefaultTransactionStatus status
        && status.isNewTransaction()
        && status.isNewSynchronization();
  }
}
