package io.github.repeatguard;

import org.jspecify.annotations.Nullable;

/** Work that must not run twice, and that returns a result or throws {@code X}. */
@FunctionalInterface
public interface Action<T extends @Nullable Object, X extends Exception> {
  /** Does the work. */
  T run() throws X;
}
