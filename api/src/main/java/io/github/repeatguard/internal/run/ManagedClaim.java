package io.github.repeatguard.internal.run;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.internal.event.Span;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What every claim of the guard's offers to an adapter, which runs the work itself. */
public interface ManagedClaim<T extends @Nullable Object> extends Claim<T> {
  /** Returns the key as the store has it, so with its tenant. */
  Key key();

  /** Returns the span to run the work in. It ends with the claim. */
  Span span();

  /**
   * Makes each transaction that begins on this thread tell the store before it commits, until the
   * watch is closed. A failure or a death after such a commit leaves the key in doubt.
   */
  Transactions.Watch watchTransactions();

  /**
   * Does the same for a transaction that is bound to no thread, just before its commit is sent. If
   * the stage fails, it must roll back. Otherwise the stage gives who must hear how it ends.
   */
  CompletionStage<Consumer<Transactions.End>> announceCommitAsync();

  /** Ends the claim as if its action had thrown, unless it has ended. Never throws. */
  void fail(@Nullable Throwable failure);

  /** Like {@link #fail}, and never blocks. */
  CompletionStage<Void> failAsync(@Nullable Throwable failure);

  /** Frees the key for a deliberate refusal, whatever has committed, unless the claim has ended. */
  void refuse();

  /** Like {@link #refuse}, and never blocks. */
  CompletionStage<Void> refuseAsync();
}
