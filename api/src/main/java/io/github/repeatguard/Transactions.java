package io.github.repeatguard;

import java.sql.Connection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Ties a guard to a transaction manager. When an action ends inside a transaction, its key stays
 * held until that ends too. A rollback then frees the key, and a commit makes it done. It is in
 * doubt if nobody knows which it was, or if the action threw and the transaction committed.
 *
 * <p>Every method speaks of the calling thread. Only {@link #afterEnd} is needed; each of the
 * others says what it adds.
 */
@FunctionalInterface
public interface Transactions {
  /** How a transaction ended. */
  enum End {
    /** It is known to have committed. */
    COMMITTED,
    /** Its work is known to be undone. */
    ROLLED_BACK,
    /** The commit was sent, and may or may not have applied. */
    UNKNOWN
  }

  /** Ends what {@link #watch} began, on the same thread. It may be closed twice. */
  interface Watch extends AutoCloseable {
    @Override
    void close();
  }

  /**
   * Arranges for {@code ended} to be called when this thread's transaction ends.
   *
   * @return false, having arranged nothing, if this thread is in no transaction
   */
  boolean afterEnd(Consumer<End> ended);

  /**
   * Arranges for {@code step} to run just before the commit is sent. If it throws, the transaction
   * must roll back. It is called after {@link #afterEnd} has returned true. By default the step
   * runs at once, so a holder that dies long before its commit leaves a doubt too.
   */
  default void beforeCommit(Runnable step) {
    step.run();
  }

  /**
   * Returns an object that stands for this thread's transaction, or null outside one. With it, a
   * second call in one transaction learns that the first is done.
   */
  default @Nullable Object current() {
    return null;
  }

  /**
   * Returns the connection of this thread's transaction, if keys are to be written in it as by
   * {@link RepeatGuard#within}, and otherwise null.
   */
  default @Nullable Connection connection() {
    return null;
  }

  /**
   * Reports each transaction that begins on this thread and may have written, until the watch is
   * closed. With it, an action that commits work and then fails or dies leaves a doubt.
   *
   * @param beforeCommit runs as the step of {@link #beforeCommit} does
   * @param ended hears the end of each transaction for which {@code beforeCommit} has returned
   */
  default Watch watch(Runnable beforeCommit, Consumer<End> ended) {
    return () -> {};
  }
}
