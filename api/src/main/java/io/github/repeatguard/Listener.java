package io.github.repeatguard;

import io.github.repeatguard.spi.StoreException;
import java.time.Duration;

/**
 * Hears what a guard does, for metrics and logs. Events arrive in order on one background thread,
 * so a listener that throws or blocks harms no call. Past 65,536 undelivered events, new ones are
 * dropped.
 */
public interface Listener {
  /** A call was a repeat, or its success was settled. A failed action has no outcome. */
  default void onOutcome(Key key, Outcome<?> outcome) {}

  /** An action threw, or a claim was closed without being completed. */
  default void onFailure(Key key) {}

  /** A lease passed, or its renewal was refused, while its holder was still at work. */
  default void onLeaseLost(Key key) {}

  /** A call to the store failed, whether for a caller or in the background. */
  default void onStoreFailure(Key key, StoreException failure) {}

  /** The store answered a call after this long. */
  default void onStoreCall(Key key, Duration time) {}
}
