package io.github.repeatguard;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Guards a method that is called through {@link RepeatGuard#proxy} or a Spring bean. It may stand
 * on the method itself, or on one that it overrides or implements.
 *
 * <p>The key is the method and its arguments, less those marked {@link KeyIgnore}. A repeat throws
 * {@link RepeatException}. A method that returns a {@code CompletionStage} or {@code
 * CompletableFuture} holds its key until that completes.
 *
 * <p>Durations are written like {@code 500ms}, {@code 5s} or {@code PT1H}. One that is left out
 * comes from the guard's policy.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface RepeatGuarded {
  /**
   * Names the operation in place of the target's class, the method and its parameter types. Keys
   * then survive a rename, and methods with one name share them.
   */
  String name() default "";

  /** See {@link Policy#withWindow}. */
  String window() default "";

  /** See {@link Policy#withLease}. */
  String lease() default "";

  /** See {@link Policy#withWaitUpTo}. */
  String waitUpTo() default "";

  /**
   * At most one class that makes the whole key. It gets the sole argument, or else an {@code
   * Object[]} of them all.
   */
  Class<? extends KeyStrategy<?>>[] keyStrategy() default {};

  /** Whether a repeat returns the first result. The return type then needs a codec. */
  boolean replay() default false;

  /** Whether the key is the caller's own inside a web request. A key strategy overrides it. */
  boolean perCaller() default true;
}
