package io.github.repeatguard;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A held key, renewed until {@link #complete} or {@link #close}. A claim is thread-safe, belongs to
 * no thread, and follows no transaction but that of {@link RepeatGuard#within}.
 */
public non-sealed interface Claim<T extends @Nullable Object> extends Attempt<T>, AutoCloseable {
  /**
   * Records the success, with the result if the claim has a codec. A store failure gives an
   * unconfirmed outcome, and the record is retried in the background.
   *
   * @throws IllegalStateException if the claim was already completed or closed
   */
  Outcome.Ran<T> complete(T value);

  /** Like {@link #complete(Object)} with no result, so repeats get {@link Outcome.AlreadyDone}. */
  Outcome.Ran<T> complete();

  /**
   * Like {@link #complete(Object)}, and never blocks. The stage completes on a thread that its
   * dependents may block. Cancelling it changes nothing.
   */
  CompletionStage<Outcome.Ran<T>> completeAsync(T value);

  /** Like {@link #complete()}, and never blocks. */
  CompletionStage<Outcome.Ran<T>> completeAsync();

  /**
   * Ends the claim as a failure, unless it was completed. That frees the key for a retry, or leaves
   * it in doubt where the work may have stayed: under {@link Policy#withAtMostOnce}, or if the
   * transaction of {@link RepeatGuard#within} commits. Never throws.
   */
  @Override
  void close();

  /** Like {@link #close}, and never blocks. The stage never fails. */
  CompletionStage<Void> closeAsync();

  /** Returns whether the lease is live, by this JVM's clock and the renewals so far. */
  boolean isHeld();

  /**
   * Runs {@code callback} once, on a background thread, when the lease is lost or if it already
   * was. It never runs for a claim that ended with its lease live.
   */
  void onLost(Runnable callback);

  /**
   * Returns a number that is larger for each later holder of this key, so that a resource can
   * refuse the writes of an earlier one. The first call takes three round trips to the store.
   *
   * @throws IllegalStateException if the lease is lost or the claim has ended
   * @throws io.github.repeatguard.spi.StoreException if the store fails
   */
  long fencingToken();
}
