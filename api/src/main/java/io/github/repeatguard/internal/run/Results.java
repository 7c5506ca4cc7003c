package io.github.repeatguard.internal.run;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;
import org.jspecify.annotations.Nullable;

/** Turns results into stored bytes, and entries into outcomes. A codec's failure never escapes. */
final class Results {
  private Results() {}

  /** Returns what records a success with this result. */
  static <T extends @Nullable Object> Ending success(
      Register key, @Nullable Codec<T> codec, T value) {
    if (codec == null) {
      return Ending.DONE;
    } else if (value == null) {
      return codec instanceof OwnedCodec<T> owned
          ? new Ending(State.DONE_WITH_OWNED_NULL, owned.encodeNull())
          : new Ending(State.DONE_WITH_NULL, Stored.NOTHING);
    }
    byte[] encoded = encode(key, codec, value);
    return encoded == null ? Ending.DONE : new Ending(stateFor(codec), encoded);
  }

  /** Returns the bytes to store, or null if the result cannot be kept. */
  private static <T> byte @Nullable [] encode(Register key, Codec<T> codec, T value) {
    try {
      // The entry may be written after the caller has changed what the codec returned.
      byte[] bytes = codec.encode(value);
      if (bytes.length <= Stored.MAX_RESULT) {
        return bytes.clone();
      }
      Log.warn("The result of " + key + " is over 512 KiB, so repeats will not get it");
    } catch (Throwable e) {
      Log.warn("Could not encode the result of " + key + ", so repeats will not get it", e);
    }
    return null;
  }

  private static State stateFor(Codec<?> codec) {
    return codec instanceof OwnedCodec ? State.DONE_WITH_OWNED_RESULT : State.DONE_WITH_RESULT;
  }

  @SuppressWarnings("NullAway") // null is replayed only where the action returned it
  static <T extends @Nullable Object> Outcome.Repeat<T> repeatOf(
      Register register, Stored entry, @Nullable Codec<T> codec) {
    if (!register.isSameRequest(entry)) {
      return new Outcome.Mismatch<>(register.key);
    } else if (entry.state == State.RUNNING) {
      return new Outcome.InProgress<>(register.key);
    } else if (entry.state == State.IN_DOUBT) {
      return new Outcome.InDoubt<>(register.key);
    } else if (codec != null && isNullFor(codec, entry)) {
      return new Outcome.Replayed<>(null);
    } else if (codec != null && entry.state == stateFor(codec)) {
      try {
        return new Outcome.Replayed<>(codec.decode(entry.result()));
      } catch (OwnedCodec.OtherOwnerException expected) {
        // The work is done, and that is all that this caller may know.
      } catch (Throwable e) {
        Log.warn("Could not decode the stored result of " + register, e);
      }
    }
    return new Outcome.AlreadyDone<>(register.key);
  }

  private static boolean isNullFor(Codec<?> codec, Stored entry) {
    return codec instanceof OwnedCodec<?> owned
        ? entry.state == State.DONE_WITH_OWNED_NULL && owned.owns(entry.result())
        : entry.state == State.DONE_WITH_NULL;
  }
}
