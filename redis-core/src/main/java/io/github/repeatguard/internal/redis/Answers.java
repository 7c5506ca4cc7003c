package io.github.repeatguard.internal.redis;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Answers each call from its reply. A write counts only once enough replicas have confirmed it.
 *
 * @param waited the reply to the {@code WAIT} that followed the calls, or null if none did
 */
record Answers(Setbacks setbacks, Assessment server, @Nullable Object waited) {
  void receive(Call call, @Nullable Object reply) {
    try {
      if (reply instanceof Wire.ErrorReply error) {
        setbacks.refused(call, error.text());
      } else if (call.continuesAClaim()) {
        boolean applied = requireNonNull((Long) reply) == 1;
        if (!applied || !call.needsConfirmation() || isConfirmed(call)) {
          call.command.answerApplied(applied);
        }
      } else {
        receiveEntry(call, reply == null ? null : Encoding.decode((byte[]) reply));
      }
    } catch (UnreadableEntryException e) {
      call.command.fail(e);
    } catch (IOException | RuntimeException e) {
      call.command.fail(setbacks.failure(e));
    }
  }

  /** Takes the reply to a read or an acquire: the entry that was there before, if any. */
  private void receiveEntry(Call call, @Nullable Entry found) {
    Command command = call.command;
    boolean reads = command.kind() == Kind.READ;
    if (!reads && found != null && !found.token().equals(command.entry().token())) {
      command.answerLive(found);
    } else if (call.denial != null) {
      command.fail(call.denial);
    } else if (server.refusal() != null) {
      command.fail(new StoreException(server.refusal()));
    } else if (reads) {
      command.answerLive(found);
    } else if (found != null && !call.needsScript && server.replicas() > 0) {
      // SET met its own entry and wrote nothing, so WAIT said nothing about that entry.
      call.needsScript = true;
    } else if (isConfirmed(call)) {
      command.answerLive(found != null ? found : command.entry());
    }
  }

  /** Returns whether a write may be reported. If not, its call is failed or left to be resent. */
  private boolean isConfirmed(Call call) {
    if (!server.primary()) {
      setbacks.metReplica(call);
    } else if (server.replicas() == 0
        || (waited instanceof Long count && count >= server.replicas())) {
      return true;
    } else if (waited == null) {
      // This very exchange found the first replica.
      call.needsScript = true;
    } else {
      setbacks.unconfirmed(call, server.replicas(), waited);
    }
    return false;
  }
}
