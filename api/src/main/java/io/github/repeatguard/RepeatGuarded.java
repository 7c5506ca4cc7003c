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
 * comes from the guard's policy. Under Spring, every text may hold {@code ${placeholders}}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface RepeatGuarded {
  /** What a repeat does when its work is done and there is no replay. */
  enum OnRepeat {
    /** A message listener and a scheduler's call skip, and any other call throws. */
    AUTO,
    /** Throws {@link RepeatException}. */
    THROW,
    /** Returns quietly, for a {@code void} method. A repeat that is not done still throws. */
    SKIP
  }

  /**
   * Names the operation in place of the target's class, the method and its parameter types. Keys
   * then survive a rename, and methods with one name share them.
   */
  String name() default "";

  /**
   * A Spring expression, such as {@code #payment.id}, whose value is the id of a {@link Key#id}.
   * The arguments are the key's fingerprint, except on a message listener. In a batch listener,
   * {@code #item} is one message. {@link RepeatGuard#proxy} refuses it.
   */
  String id() default "";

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

  /** What a repeat does when its work is done and there is no replay. */
  OnRepeat onRepeat() default OnRepeat.AUTO;

  /** See {@link Policy#withAtMostOnce}. If false, the guard's policy applies. */
  boolean atMostOnce() default false;

  /**
   * Whether the key is the caller's own inside a web request, and the consumer group's own in a
   * message listener. A key strategy overrides it.
   */
  boolean perCaller() default true;
}
