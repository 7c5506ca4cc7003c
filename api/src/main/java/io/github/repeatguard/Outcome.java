package io.github.repeatguard;

import java.util.Optional;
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

    /** Returns the {@linkplain Key#reference reference} of the refused key. A replay has none. */
    default Optional<String> reference() {
      return Optional.empty();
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
  final class InProgress<T extends @Nullable Object> extends RepeatWithoutResult
      implements Repeat<T> {
    /** Creates one that names no key. */
    public InProgress() {
      this(null);
    }

    /** Creates one for a key. */
    public InProgress(@Nullable Key key) {
      super(key);
    }
  }

  /** An earlier call ran the action within the window, and there is no result to give. */
  final class AlreadyDone<T extends @Nullable Object> extends RepeatWithoutResult
      implements Repeat<T> {
    /** Creates one that names no key. */
    public AlreadyDone() {
      this(null);
    }

    /** Creates one for a key. */
    public AlreadyDone(@Nullable Key key) {
      super(key);
    }
  }

  /** The key was used for other content: the fingerprints differ, or only one side has one. */
  final class Mismatch<T extends @Nullable Object> extends RepeatWithoutResult
      implements Repeat<T> {
    /** Creates one that names no key. */
    public Mismatch() {
      this(null);
    }

    /** Creates one for a key. */
    public Mismatch(@Nullable Key key) {
      super(key);
    }
  }

  /**
   * An earlier call failed or vanished, and some of its work may have stayed. It lasts for the
   * window, or until that call records its success, {@link RepeatGuard#markDone}, {@link
   * RepeatGuard#forceRelease} or a recovery.
   */
  final class InDoubt<T extends @Nullable Object> extends RepeatWithoutResult implements Repeat<T> {
    /** Creates one that names no key. */
    public InDoubt() {
      this(null);
    }

    /** Creates one for a key. */
    public InDoubt(@Nullable Key key) {
      super(key);
    }
  }
}
