package io.github.repeatguard.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.spi.UnreadableEntryException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The value of an entry, in format 1. Stored entries depend on these bytes: they never change, and
 * docs/stored-format.md describes them.
 */
public final class Stored {
  public static final int MAX_RESULT = 512 * 1024;
  private static final byte VERSION = 1;
  private static final int FINGERPRINT_BYTES = 32;

  public enum State {
    RUNNING('r'),
    /** Succeeded, and kept no result. */
    DONE('d'),
    DONE_WITH_NULL('n'),
    DONE_WITH_RESULT('v'),
    /** The result starts with its owner's digest, and only an owned codec may read it. */
    DONE_WITH_OWNED_RESULT('o'),
    /** The result is null, and all that is stored is its owner's digest. */
    DONE_WITH_OWNED_NULL('m'),
    /** A form token that awaits its submission. */
    ISSUED('i'),
    /** A fencing counter, whose time is its count. */
    COUNTER('c');

    private final byte code;

    State(char code) {
      this.code = (byte) code;
    }
  }

  private static final State[] STATES = State.values();
  public static final byte[] NOTHING = {};

  public final State state;
  public final long micros;
  private final byte[] host;
  private final byte @Nullable [] fingerprint;

  /** Shared by every waiter that is handed this value, so it is only ever read by index. */
  private final ByteBuffer result;

  public Stored(
      State state, long micros, byte[] host, byte @Nullable [] fingerprint, byte[] result) {
    this(state, micros, host, fingerprint, ByteBuffer.wrap(result));
  }

  private Stored(
      State state, long micros, byte[] host, byte @Nullable [] fingerprint, ByteBuffer result) {
    this.state = state;
    this.micros = micros;
    this.host = host;
    this.fingerprint = fingerprint;
    this.result = result;
  }

  public String host() {
    return new String(host, UTF_8);
  }

  /** Returns a copy that the caller may keep and change. */
  public byte[] result() {
    byte[] copy = new byte[result.remaining()];
    result.get(result.position(), copy);
    return copy;
  }

  public boolean hasFingerprint(byte @Nullable [] other) {
    return Arrays.equals(fingerprint, other);
  }

  public byte[] encode() {
    byte[] print = fingerprint == null ? NOTHING : fingerprint;
    return ByteBuffer.allocate(12 + host.length + print.length + result.remaining())
        .put(VERSION)
        .put(state.code)
        .putLong(micros)
        .put((byte) host.length)
        .put(host)
        .put((byte) print.length)
        .put(print)
        .put(result.duplicate())
        .array();
  }

  /**
   * Reads the value of the entry at {@code name}.
   *
   * @throws UnreadableEntryException if it is not in format 1
   */
  public static Stored decode(String name, byte[] value) {
    if (value.length > 0 && value[0] != VERSION) {
      throw unreadable(
          name,
          "is in format " + Byte.toUnsignedInt(value[0]) + ", and this version reads format 1");
    }
    try {
      ByteBuffer in = ByteBuffer.wrap(value);
      in.get();
      byte code = in.get();
      long micros = in.getLong();
      byte[] host = sized(in);
      byte[] print = sized(in);
      for (State state : STATES) {
        if (state.code == code && (print.length == 0 || print.length == FINGERPRINT_BYTES)) {
          return new Stored(state, micros, host, print.length == 0 ? null : print, in);
        }
      }
      throw unreadable(name, "is damaged");
    } catch (BufferUnderflowException e) {
      throw unreadable(name, "is cut short");
    }
  }

  private static byte[] sized(ByteBuffer in) {
    byte[] bytes = new byte[Byte.toUnsignedInt(in.get())];
    in.get(bytes);
    return bytes;
  }

  private static UnreadableEntryException unreadable(String name, String problem) {
    return new UnreadableEntryException(
        "The entry "
            + name
            + " "
            + problem
            + ". It was left alone and nothing ran. Upgrade RepeatGuard on this node, or give"
            + " each application a namespace of its own.");
  }
}
