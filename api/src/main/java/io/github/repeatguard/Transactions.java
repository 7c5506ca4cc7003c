package io.github.repeatguard;

import java.util.function.Consumer;

/**
 * Ties a guard to a transaction manager. When an action ends inside a transaction, its key stays
 * held until that ends too. It is then freed on rollback, and otherwise settled as the action
 * ended. A failure that {@link Policy#withKeepOnFailure} matches counts as done either way.
 */
@FunctionalInterface
public interface Transactions {
  /** How a transaction ended. */
  enum End {
    /** It committed, or may have. */
    COMMITTED,
    /** Its work is known to be undone. */
    ROLLED_BACK
  }

  /**
   * Arranges for {@code ended} to be called when this thread's transaction ends.
   *
   * @return false, having arranged nothing, if this thread is in no transaction
   */
  boolean afterEnd(Consumer<End> ended);
}
