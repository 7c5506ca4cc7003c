package io.github.repeatguard.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.UnreadableEntryException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The value of an entry. Stored entries depend on these bytes: they never change, and
 * docs/stored-format.md describes them.
 */
public final class Stored {
  public static final int MAX_RESULT = 512 * 1024;
  private static final byte NEWEST_FORMAT = 2;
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
    COUNTER('c'),
    /** Its result is the cause. */
    IN_DOUBT('u', 2),
    /** Running while its holder's lease entry is live, and then in doubt. */
    PENDING('p', 2),
    /**
     * Running while its holder's lease entry is live or its transaction open; then as that ended.
     */
    LINKED('l', 2);

    private static final State[] ALL = values();

    final byte code;

    /** The oldest format that has this state, so that older nodes read all that they can. */
    private final byte format;

    State(char code) {
      this(code, 1);
    }

    State(char code, int format) {
      this.code = (byte) code;
      this.format = (byte) format;
    }

    static State of(byte code) {
      for (State state : ALL) {
        if (state.code == code) {
          return state;
        }
      }
      throw new IllegalArgumentException("no such state");
    }
  }

  public static final byte[] NOTHING = {};

  public final State state;
  public final long micros;

  /** The window of the call that wrote it, in format 2, and otherwise zero. */
  public final Duration window;

  private final byte[] host;
  private final byte @Nullable [] fingerprint;

  /** Shared by every waiter that is handed this value, so it is only ever read by index. */
  private final ByteBuffer result;

  public Stored(
      State state, long micros, byte[] host, byte @Nullable [] fingerprint, byte[] result) {
    this(state, micros, Duration.ZERO, host, fingerprint, ByteBuffer.wrap(result));
  }

  Stored(
      State state,
      long micros,
      Duration window,
      byte[] host,
      byte @Nullable [] fingerprint,
      ByteBuffer result) {
    this.state = state;
    this.micros = micros;
    this.window = window;
    this.host = host;
    this.fingerprint = fingerprint;
    this.result = result;
  }

  /** Returns the same writer's value with another ending, which is not free. */
  public Stored as(Ending ending) {
    return new Stored(
        requireNonNull(ending.state()),
        micros,
        window,
        host,
        fingerprint,
        ByteBuffer.wrap(ending.result()));
  }

  public Stored at(long time) {
    return new Stored(state, time, window, host, fingerprint, result);
  }

  /** Returns one of the two endings of the linked entry at {@code name}. */
  public Ending branch(String name, boolean committed) {
    try {
      return new Ending(state, result()).branch(committed);
    } catch (IllegalArgumentException e) {
      throw unreadable(name, "is damaged");
    }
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
    int size = (state.format == 1 ? 12 : 20) + host.length + print.length + result.remaining();
    ByteBuffer out = ByteBuffer.allocate(size).put(state.format).put(state.code).putLong(micros);
    out.put((byte) host.length).put(host).put((byte) print.length).put(print);
    if (state.format > 1) {
      out.putLong(window.toMillis());
    }
    return out.put(result.duplicate()).array();
  }

  /**
   * Reads the value of the entry at {@code name}.
   *
   * @throws UnreadableEntryException if it is damaged, or in a newer format
   */
  public static Stored decode(String name, byte[] value) {
    if (value.length > 0 && (value[0] < 1 || value[0] > NEWEST_FORMAT)) {
      throw unreadable(
          name,
          "is in format "
              + Byte.toUnsignedInt(value[0])
              + ", and this version reads up to "
              + NEWEST_FORMAT);
    }
    try {
      ByteBuffer in = ByteBuffer.wrap(value);
      byte format = in.get();
      State state = State.of(in.get());
      long micros = in.getLong();
      byte[] host = sized(in);
      byte[] print = sized(in);
      Duration window = format == 1 ? Duration.ZERO : Duration.ofMillis(in.getLong());
      if (format != state.format || (print.length != 0 && print.length != FINGERPRINT_BYTES)) {
        throw unreadable(name, "is damaged");
      }
      return new Stored(state, micros, window, host, print.length == 0 ? null : print, in);
    } catch (IllegalArgumentException e) {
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
