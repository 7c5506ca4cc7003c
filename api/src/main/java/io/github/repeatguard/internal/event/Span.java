package io.github.repeatguard.internal.event;

import io.github.repeatguard.Outcome;
import org.jspecify.annotations.Nullable;

/** One call as an {@link Observer} sees it. The first of its ends counts, and no method throws. */
public interface Span {
  Span NONE = new Span() {};

  /** A stretch of one thread's work that belongs to a span. */
  interface Scope extends AutoCloseable {
    @Override
    void close();
  }

  /** Makes what this thread does part of the span, until this thread closes the scope. */
  default Scope enter() {
    return () -> {};
  }

  /** Ends a call that succeeded or was a repeat. */
  default void end(Outcome<?> outcome) {}

  /** Ends a call whose action or store failed, or whose claim was closed uncompleted. */
  default void fail(@Nullable Throwable failure) {}

  /** Ends a call that gave its key back on purpose. */
  default void release() {}
}
