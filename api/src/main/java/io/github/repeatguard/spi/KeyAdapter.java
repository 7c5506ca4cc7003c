package io.github.repeatguard.spi;

import org.jspecify.annotations.Nullable;

/**
 * Says what counts in a key for classes whose fields do not. An adapter applies at every depth, and
 * before the guard's own rules. It is found by {@link java.util.ServiceLoader}, through the guard's
 * class loader or one below it that loaded the class in question, and is called from many threads.
 */
public interface KeyAdapter {
  /** Returns whether this adapter speaks for a class. The answer is remembered. */
  boolean accepts(Class<?> type);

  /**
   * Returns what stands for the value in a key, such as a text, a list or a map. It must be the
   * same in every JVM, and differ for values that differ. The value's class is not added to it.
   *
   * @throws Exception to refuse the value; the caller gets an {@link IllegalArgumentException}
   */
  @Nullable Object contentOf(Object value) throws Exception;
}
