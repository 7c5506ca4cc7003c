package io.github.repeatguard;

import org.jspecify.annotations.Nullable;

/** What became of a guarded call: it {@link Ran}, or it was a {@link Repeat}. */
public sealed interface Outcome<T extends @Nullable Object> {
  /** Returns whether this call ran the action. */
  default boolean ran() {
    return this instanceof Ran;
  }

  /** Returns whether this call or an earlier one has done the work. */
  default boolean isDone() {
    return this instanceof Ran || this instanceof Replayed || this instanceof AlreadyDone;
  }

  /**
   * Returns the result of {@link Ran} or {@link Replayed}.
   *
   * @throws RepeatException for any other outcome
   */
  T orElseThrow();

  /**
   * This call ran the action.
   *
   * @param value what the action returned
   * @param confirmed whether the call held the key throughout and the store recorded the success.
   *     With no window it rests on the lease alone. It is false while a returned stage or an
   *     enclosing transaction is still open.
   */
  record Ran<T extends @Nullable Object>(T value, boolean confirmed) implements Outcome<T> {
    @Override
    public T orElseThrow() {
      return value;
    }
  }

  /** This call did not run the action. */
  sealed interface Repeat<T extends @Nullable Object> extends Outcome<T>, Attempt<T> {
    @Override
    default T orElseThrow() {
      throw new RepeatException(this);
    }
  }

  /**
   * An earlier call ran the action.
   *
   * @param value that call's result, decoded afresh
   */
  record Replayed<T extends @Nullable Object>(T value) implements Repeat<T> {
    @Override
    public T orElseThrow() {
      return value;
    }
  }

  /** Another call is running the action now, and may still fail. */
  record InProgress<T extends @Nullable Object>() implements Repeat<T> {}

  /** An earlier call ran the action within the window, and there is no result to give. */
  record AlreadyDone<T extends @Nullable Object>() implements Repeat<T> {}

  /** The key was used for other content: the fingerprints differ, or only one side has one. */
  record Mismatch<T extends @Nullable Object>() implements Repeat<T> {}
}
