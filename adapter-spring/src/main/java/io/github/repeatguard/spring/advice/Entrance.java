package io.github.repeatguard.spring.advice;

import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Receives the calls of one guarded method on the caller's thread, before any other advice. A
 * listener, a scheduled job and a plain method each have their own kind.
 */
@FunctionalInterface
public interface Entrance {
  /** Makes the key, and sends an {@link AdvisedCall} through the remaining advice. */
  @Nullable Object enter(ProxyMethodInvocation invocation) throws Throwable;

  /** A bean that knows one kind of method. */
  @FunctionalInterface
  interface Factory {
    /**
     * Returns null for a method of another kind.
     *
     * @throws IllegalArgumentException if the annotation cannot take effect on this kind
     */
    @Nullable Entrance entranceOf(BeanMethod method);
  }
}
