package io.github.repeatguard.internal.store;

import io.github.repeatguard.internal.store.Stored.State;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a claim leaves in the store: no entry, or a state and the bytes that go with it. */
@SuppressWarnings("ArrayRecordComponent") // equals and hashCode are written out
public record Ending(@Nullable State state, byte[] result) {
  /** No entry, so that a retry runs. */
  public static final Ending FREE = new Ending(null, Stored.NOTHING);

  /** A success with no result. */
  public static final Ending DONE = new Ending(State.DONE, Stored.NOTHING);

  /** No ending yet, as a reader finds. */
  public static final Ending RUNNING = new Ending(State.RUNNING, Stored.NOTHING);

  public static Ending inDoubt(Doubt cause) {
    return new Ending(State.IN_DOUBT, new byte[] {cause.code});
  }

  /** Running while its holder renews its lease, and in doubt from then on. */
  public static Ending pending(Doubt cause) {
    return new Ending(State.PENDING, new byte[] {cause.code});
  }

  /** One of two endings, by how its holder's transaction ends. */
  public static Ending linked(Ending committed, Ending rolledBack) {
    return new Ending(
        State.LINKED,
        ByteBuffer.allocate(3 + rolledBack.result.length + committed.result.length)
            .put(rolledBack.code())
            .put((byte) rolledBack.result.length)
            .put(rolledBack.result)
            .put(committed.code())
            .put(committed.result)
            .array());
  }

  public boolean isFree() {
    return state == null;
  }

  /**
   * Returns one of the two endings of a linked one.
   *
   * @throws IllegalArgumentException if its bytes are damaged
   */
  Ending branch(boolean committed) {
    int second = result.length < 3 ? result.length : 2 + Byte.toUnsignedInt(result[1]);
    if (second >= result.length) {
      throw new IllegalArgumentException("cut short");
    }
    return committed
        ? of(result[second], Arrays.copyOfRange(result, second + 1, result.length))
        : of(result[0], Arrays.copyOfRange(result, 2, second));
  }

  /** Returns this ending less the result of the action, or itself if it has none. */
  public Ending withoutResult() {
    if (state == State.LINKED) {
      return linked(branch(true).withoutResult(), branch(false));
    }
    return state == State.DONE_WITH_RESULT || state == State.DONE_WITH_OWNED_RESULT ? DONE : this;
  }

  // On Java 17, a record's generated equals keeps its class loader alive once it has been called.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Ending that
        && state == that.state
        && Arrays.equals(result, that.result);
  }

  @Override
  public int hashCode() {
    return 31 * Objects.hashCode(state) + Arrays.hashCode(result);
  }

  private byte code() {
    return state == null ? 0 : state.code;
  }

  private static Ending of(byte code, byte[] result) {
    return code == 0 ? FREE : new Ending(State.of(code), result);
  }
}
