package io.github.repeatguard.spring.transaction;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Transactions.End;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One transaction, and the keys that wait for it. Only its thread touches it.
 *
 * <p>Spring's label for a failed commit cannot be trusted: it says "rolled back" after a commit
 * whose answer was lost, and "unknown" after a flush that failed. So what counts here is whether
 * the commit was sent, and what the database says of it.
 */
final class OpenTransaction implements TransactionSynchronization {
  /** Null if its manager is no bean, and so reports nothing but through this synchronization. */
  private final @Nullable TransactionResource resource;

  private final List<SpringTransactions.OpenWatch> watches;

  /** Each settles one call's keys when the transaction ends. */
  private final List<Consumer<End>> keys = new ArrayList<>(0);

  private final List<Runnable> stepsBeforeCommit = new ArrayList<>(0);

  /** The callbacks of the watches that have been told of the coming commit. */
  private final List<Consumer<End>> watchEnds = new ArrayList<>(0);

  /** How many keys were waiting at each savepoint. One that is absent is older than them all. */
  private @Nullable IdentityHashMap<Object, Integer> savepoints;

  private boolean joined;
  private boolean commitSent;
  private Writes writes = Writes.UNKNOWN;

  private OpenTransaction(
      @Nullable TransactionResource resource, List<SpringTransactions.OpenWatch> watches) {
    this.resource = resource;
    this.watches = watches;
  }

  static OpenTransaction begin(
      @Nullable TransactionResource resource, List<SpringTransactions.OpenWatch> watches) {
    OpenTransaction transaction = new OpenTransaction(resource, watches);
    transaction.resume();
    TransactionSynchronizationManager.registerSynchronization(transaction);
    return transaction;
  }

  /** Returns this thread's transaction. A callback that follows the commit is in none. */
  static @Nullable OpenTransaction current() {
    if (!TransactionSynchronizationManager.isSynchronizationActive()
        || !TransactionSynchronizationManager.isActualTransactionActive()) {
      return null;
    }
    OpenTransaction bound =
        (OpenTransaction) TransactionSynchronizationManager.getResource(OpenTransaction.class);
    return bound == null ? begin(null, List.of()) : bound.commitSent ? null : bound;
  }

  void afterEnd(Consumer<End> ended) {
    keys.add(ended);
  }

  void beforeCommit(Runnable step) {
    stepsBeforeCommit.add(step);
  }

  /** Returns the connection on which keys may be written, if there is one. */
  @Nullable Connection join() {
    boolean joinable =
        resource != null
            && !resource.isRouted()
            && !TransactionSynchronizationManager.isCurrentTransactionReadOnly();
    Connection connection = joinable ? requireNonNull(resource).connection() : null;
    joined |= connection != null;
    return connection;
  }

  /** The last moment before the commit is sent. If this throws, the transaction rolls back. */
  void commitIsNext() {
    // Keys that are rows of this transaction need nobody to say how it ends.
    if (resource != null && (!watches.isEmpty() || (!joined && !keys.isEmpty()))) {
      writes = resource.flush();
    }
    if (!writes.none()) {
      for (SpringTransactions.OpenWatch watch : watches) {
        watch.beforeCommit.run();
        watchEnds.add(watch.ended);
      }
    }
    stepsBeforeCommit.forEach(Runnable::run);
    commitSent = true;
  }

  /** First, so that callbacks which retry or acknowledge find the keys settled. */
  @Override
  public int getOrder() {
    return Ordered.HIGHEST_PRECEDENCE;
  }

  @Override
  public void suspend() {
    TransactionSynchronizationManager.unbindResourceIfPossible(OpenTransaction.class);
  }

  @Override
  public void resume() {
    TransactionSynchronizationManager.bindResource(OpenTransaction.class, this);
  }

  @Override
  public void savepoint(Object savepoint) {
    if (savepoints == null) {
      savepoints = new IdentityHashMap<>();
    }
    savepoints.put(savepoint, keys.size());
  }

  @Override
  public void savepointRollback(Object savepoint) {
    int kept = savepoints == null ? 0 : savepoints.getOrDefault(savepoint, 0);
    end(keys.subList(Math.min(kept, keys.size()), keys.size()), End.ROLLED_BACK);
  }

  @Override
  public void beforeCommit(boolean readOnly) {
    if (resource == null) {
      commitIsNext();
    }
  }

  @Override
  public void afterCommit() {
    commitSent = true;
    end(End.COMMITTED);
  }

  @Override
  public void afterCompletion(int status) {
    suspend();
    if (status == STATUS_COMMITTED) {
      end(End.COMMITTED);
    } else {
      end(!commitSent || writes.wereRolledBack() ? End.ROLLED_BACK : End.UNKNOWN);
    }
  }

  private void end(End end) {
    end(keys, end);
    end(watchEnds, end);
  }

  private static void end(List<Consumer<End>> waiting, End end) {
    waiting.forEach(ended -> ended.accept(end));
    waiting.clear();
  }
}
