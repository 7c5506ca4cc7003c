package io.github.repeatguard.spring.operations;

import org.jspecify.annotations.Nullable;

/** Knows the request for which this thread is asking the guard. */
interface CurrentRoute {
  /** Returns the pattern that the request is mapped by, or null if there is none. */
  @Nullable String pattern();
}
