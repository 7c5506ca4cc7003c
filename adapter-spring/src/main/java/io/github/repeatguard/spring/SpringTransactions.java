package io.github.repeatguard.spring;

import io.github.repeatguard.Transactions;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Tells the guard how Spring's transaction on the calling thread ends. */
final class SpringTransactions implements Transactions {
  /** Joins every transaction manager, to learn that a transaction was never going to commit. */
  static final class RollbackWatch implements BeanPostProcessor, TransactionExecutionListener {
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
      if (bean instanceof ConfigurableTransactionManager manager) {
        // The manager's own collection may be immutable.
        List<TransactionExecutionListener> listeners =
            new ArrayList<>(manager.getTransactionExecutionListeners());
        listeners.add(this);
        manager.setTransactionExecutionListeners(listeners);
      }
      return bean;
    }

    @Override
    public void beforeRollback(TransactionExecution transaction) {
      if (transaction.isNewTransaction()
          && TransactionSynchronizationManager.getResource(Pending.class) instanceof Pending keys) {
        keys.rollingBack = true;
      }
    }
  }

  @Override
  public boolean afterEnd(Consumer<End> ended) {
    // In an afterCompletion callback there is nothing left to wait for, and no synchronization.
    if (!TransactionSynchronizationManager.isSynchronizationActive()
        || !TransactionSynchronizationManager.isActualTransactionActive()) {
      return false;
    }
    Pending pending = (Pending) TransactionSynchronizationManager.getResource(Pending.class);
    if (pending == null) {
      pending = new Pending();
      pending.resume();
      TransactionSynchronizationManager.registerSynchronization(pending);
    }
    pending.keys.add(ended);
    return true;
  }

  /** The keys that wait for one transaction. Only that transaction's thread touches them. */
  private static final class Pending implements TransactionSynchronization {
    private final List<Consumer<End>> keys = new ArrayList<>();

    /** How many keys were waiting at each savepoint. One that is absent is older than them all. */
    private final IdentityHashMap<Object, Integer> savepoints = new IdentityHashMap<>();

    private boolean rollingBack;

    /** First, so that callbacks which retry or acknowledge find the keys settled. */
    @Override
    public int getOrder() {
      return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
      TransactionSynchronizationManager.unbindResourceIfPossible(Pending.class);
    }

    @Override
    public void resume() {
      TransactionSynchronizationManager.bindResource(Pending.class, this);
    }

    @Override
    public void savepoint(Object savepoint) {
      savepoints.put(savepoint, keys.size());
    }

    @Override
    public void savepointRollback(Object savepoint) {
      endFrom(Math.min(savepoints.getOrDefault(savepoint, 0), keys.size()), End.ROLLED_BACK);
    }

    @Override
    public void afterCompletion(int status) {
      suspend();
      // A rollback that fails, as on a dead connection, is "unknown" too, yet commits nothing.
      endFrom(0, status == STATUS_ROLLED_BACK || rollingBack ? End.ROLLED_BACK : End.COMMITTED);
    }

    private void endFrom(int first, End end) {
      List<Consumer<End>> ending = keys.subList(first, keys.size());
      ending.forEach(key -> key.accept(end));
      ending.clear();
    }
  }
}
