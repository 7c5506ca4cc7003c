package io.github.repeatguard;

/** Work that must not run twice, and that returns nothing or throws {@code X}. */
@FunctionalInterface
public interface VoidAction<X extends Exception> {
  /** Does the work. */
  void run() throws X;
}
