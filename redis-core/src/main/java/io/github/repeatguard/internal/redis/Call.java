package io.github.repeatguard.internal.redis;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.StoreException;
import org.jspecify.annotations.Nullable;

/**
 * A command that may have to be sent more than once. Each reply that turns it away notes here how
 * to send it next time. One thread owns it.
 */
final class Call {
  private static final int MAX_FAULTS = 3;

  final Command command;

  /** Where the last reply sent it, for the next sending only. */
  @Nullable Node redirect;

  /** Whether the redirect was an {@code ASK}, which the next sending must announce. */
  boolean asking;

  /** Whether an acquire must go as a script, and not as a plain {@code SET}. */
  boolean needsScript;

  /** Whether the server does not know the script by its hash. */
  boolean needsScriptSource;

  /** Whether it was last sent in one script with other keys. */
  boolean sharedScript;

  /** Whether it must have a script to itself, since a shared one failed as a whole. */
  boolean needsOwnScript;

  /** Why this acquire may not write, or null. It then only reads, with {@link #reader}. */
  @Nullable StoreException denial;

  /** Unlike GET, GETEX is refused by a replica, whose data may be old. */
  Request.Verb reader = Request.Verb.GETEX;

  private int faults;
  private @Nullable StoreException setback;

  Call(Command command) {
    this.command = command;
  }

  /** Leaves the command to be sent again, until {@link Dispatch} runs out of time. */
  void delay(StoreException reason) {
    setback = reason;
  }

  /** Leaves the command to be sent again, or fails it if this is its third fault. */
  void fault(StoreException reason) {
    setback = reason;
    if (++faults == MAX_FAULTS) {
      giveUp();
    }
  }

  /**
   * Leaves an acquire to be sent as a read. A server that grants no key may still know that this
   * one is taken, and a repeat must hear that and not of an outage, in which some policies run it.
   */
  void deny(StoreException reason, Request.Verb read) {
    denial = reason;
    setback = reason;
    reader = read;
  }

  void giveUp() {
    command.fail(setback != null ? setback : new StoreException("the server is too slow"));
  }

  /**
   * Returns whether this is a write that a failover must not forget. A lost release only delays.
   */
  boolean needsConfirmation() {
    return (command.kind() == Kind.ACQUIRE && denial == null) || command.kind() == Kind.REPLACE;
  }

  /** Returns whether this settles or renews a key that was granted earlier. */
  boolean continuesAClaim() {
    return command.kind() == Kind.REPLACE || command.kind() == Kind.RELEASE;
  }
}
