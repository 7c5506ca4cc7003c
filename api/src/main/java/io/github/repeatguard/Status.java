package io.github.repeatguard;

import java.time.Instant;

/**
 * What the store holds for a key.
 *
 * @param state how far the work has come
 * @param since when it came that far, by the holder's clock. For a key that an open transaction
 *     holds, the store does not say, and this is the present.
 * @param host the name of the holder's machine, or empty if the store does not say
 */
public record Status(State state, Instant since, String host) {
  /** How far a key's work has come. */
  public enum State {
    /** The holder is at work, or its transaction is still open. */
    RUNNING,
    /** The work has succeeded. */
    DONE,
    /** The holder failed or vanished, and some of its work may have stayed. */
    IN_DOUBT
  }

  /** Creates the status of a key that is running, or else done. */
  public Status(boolean running, Instant since, String host) {
    this(running ? State.RUNNING : State.DONE, since, host);
  }

  /** Returns whether the state is {@link State#RUNNING}. False does not mean done. */
  public boolean running() {
    return state == State.RUNNING;
  }
}
