package io.github.repeatguard.spring.listener;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one listener's messages come from: all that differs between brokers. The methods that speak
 * of a delivery mean the one that the calling thread is in.
 */
interface Source {
  /** Returns whether the container hands a list parameter many messages, and not one payload. */
  boolean deliversBatches();

  /** Returns whether a message of this type has an identity that a redelivery keeps. */
  boolean hasIdentity(Class<?> type);

  /** Returns that identity, or null if the broker gave this message none. */
  @Nullable Object identityOf(@Nullable Object message);

  /** Names the consumers who share the messages. Others get the same messages, and run too. */
  String subscription();

  /** Returns whether the container has been told to stop. */
  boolean isStopping();

  /** Keeps the broker from taking a waiting consumer for dead. */
  default void keepAlive() {}

  /** Acknowledges a delivery that the method was not called for, if the method would have. */
  default void acknowledge(@Nullable Object[] arguments) {}

  /** Does so for the duplicates of a batch whose other messages the method gets. */
  default void acknowledgePart(@Nullable Object[] arguments, List<@Nullable Object> duplicates) {}

  /** Returns what to throw to have the delivery come again after a restart. */
  default RuntimeException giveBack(String reason) {
    return new IllegalStateException(reason);
  }

  /** Returns what to throw for a message that cannot run, however often it comes again. */
  default RuntimeException reject(RuntimeException cause, @Nullable Object[] arguments) {
    return cause;
  }

  /**
   * Does so for some messages of a batch.
   *
   * @param index the position of the first of them
   */
  default RuntimeException rejectPart(
      RuntimeException cause,
      @Nullable Object[] arguments,
      List<@Nullable Object> refused,
      int index) {
    return reject(cause, arguments);
  }

  /** Returns the position of the message that a batch method's failure blames, or -1. */
  default int blamedBy(Throwable failure, List<@Nullable Object> messages) {
    return -1;
  }

  /** Returns such a failure with another position. */
  default Throwable blaming(int index, Throwable failure) {
    return failure;
  }
}
