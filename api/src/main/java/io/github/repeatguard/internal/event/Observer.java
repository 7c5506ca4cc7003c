package io.github.repeatguard.internal.event;

import io.github.repeatguard.Key;
import io.github.repeatguard.Listener;

/**
 * A listener that also follows each call from its start, on the caller's thread, as a tracer must.
 * A guard uses the first of its listeners that is one.
 */
public interface Observer extends Listener {
  Observer NONE = (key, count) -> Span.NONE;

  /**
   * Starts the span of a call that is about to ask the store. It never throws.
   *
   * @param key the very instance that the call's events will have; of a batch, the first
   * @param count how many keys the call has
   */
  Span start(Key key, int count);
}
