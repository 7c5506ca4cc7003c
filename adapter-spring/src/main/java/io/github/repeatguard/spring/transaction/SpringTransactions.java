package io.github.repeatguard.spring.transaction;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Transactions;
import io.github.repeatguard.Transactions.End;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers the guard's questions about the calling thread's transaction. */
final class SpringTransactions implements Transactions {
  /** The watches that are open on each thread, innermost first. */
  private static final ThreadLocal<@Nullable OpenWatch> WATCHES = new ThreadLocal<>();

  private final boolean join;

  SpringTransactions(boolean join) {
    this.join = join;
  }

  /** Returns the watches that a transaction must report to if it begins on this thread now. */
  static List<OpenWatch> watches() {
    List<OpenWatch> open = new ArrayList<>(0);
    for (OpenWatch watch = WATCHES.get(); watch != null; watch = watch.outer) {
      if (!watch.closed) {
        open.add(watch);
      }
    }
    return open;
  }

  @Override
  public boolean afterEnd(Consumer<End> ended) {
    OpenTransaction transaction = current();
    if (transaction != null) {
      transaction.afterEnd(ended);
    }
    return transaction != null;
  }

  @Override
  public void beforeCommit(Runnable step) {
    requireNonNull(current()).beforeCommit(step);
  }

  @Override
  public @Nullable OpenTransaction current() {
    return OpenTransaction.current();
  }

  @Override
  public @Nullable Connection connection() {
    OpenTransaction transaction = join ? current() : null;
    return transaction == null ? null : transaction.join();
  }

  @Override
  public Watch watch(Runnable beforeCommit, Consumer<End> ended) {
    OpenWatch watch = new OpenWatch(beforeCommit, ended, WATCHES.get());
    WATCHES.set(watch);
    return watch;
  }

  /**
   * Watches may be closed in any order. A closed one leaves its thread once it is the innermost.
   */
  static final class OpenWatch implements Watch {
    final Runnable beforeCommit;
    final Consumer<End> ended;
    private final @Nullable OpenWatch outer;
    private volatile boolean closed;

    OpenWatch(Runnable beforeCommit, Consumer<End> ended, @Nullable OpenWatch outer) {
      this.beforeCommit = beforeCommit;
      this.ended = ended;
      this.outer = outer;
    }

    @Override
    public void close() {
      closed = true;
      OpenWatch innermost = WATCHES.get();
      while (innermost != null && innermost.closed) {
        innermost = innermost.outer;
      }
      WATCHES.set(innermost);
    }
  }
}
