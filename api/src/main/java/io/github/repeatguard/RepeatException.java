package io.github.repeatguard;

/** A call was a repeat, and has no result to return. */
public final class RepeatException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean done;
  private final boolean mismatch;

  /**
   * Creates an exception for a repeat with no result.
   *
   * @throws IllegalArgumentException for {@link Outcome.Replayed}, which has one
   */
  public RepeatException(Outcome.Repeat<?> outcome) {
    super(explain(outcome));
    this.done = outcome.isDone();
    this.mismatch = outcome instanceof Outcome.Mismatch;
  }

  /**
   * Returns {@link Outcome.InProgress}, {@link Outcome.AlreadyDone} or {@link Outcome.Mismatch}.
   */
  public Outcome.Repeat<?> outcome() {
    if (mismatch) {
      return new Outcome.Mismatch<>();
    }
    return done ? new Outcome.AlreadyDone<>() : new Outcome.InProgress<>();
  }

  private static String explain(Outcome.Repeat<?> outcome) {
    if (outcome instanceof Outcome.Replayed) {
      throw new IllegalArgumentException("A replay has a result, so it is no cause to throw");
    }
    if (outcome instanceof Outcome.Mismatch) {
      return "This key was already used for a request with other content";
    }
    return outcome.isDone()
        ? "The same request has already been done"
        : "The same request is running now, and may still fail";
  }
}
