package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.UnreadableEntryException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * The stored format, and the requests that work on it. A key is stored as it is, and its entry as a
 * string: the token, a colon and the value.
 */
final class Encoding {
  private static final byte SEPARATOR = ':';
  private static final int MAX_TOKEN = 64;
  private static final byte[] NONE = {};
  private static final byte[] NX = bytes("NX");
  private static final byte[] PX = bytes("PX");
  private static final byte[] GET = bytes("GET");
  private static final byte[] SCRIPT = loadScript();
  private static final byte[] SCRIPT_SHA = sha1(SCRIPT);

  private Encoding() {}

  /** An acquire, in a fraction of a script's time. It replies with the entry that was there. */
  static Request set(Command command) {
    byte[] entry = encode(command.entry());
    return new Request(
        Request.Verb.SET, bytes(command.key()), entry, NX, PX, bytes(command.ttlMillis()), GET);
  }

  static Request get(Call call) {
    return new Request(call.reader, bytes(call.command.key()));
  }

  /** Any number of acquires, replaces and releases, for the price of one script call. */
  static Request script(List<Call> calls, boolean withSource) {
    int keys = calls.size();
    byte[][] arguments = new byte[2 + 4 * keys][];
    arguments[0] = withSource ? SCRIPT : SCRIPT_SHA;
    arguments[1] = bytes(keys);
    for (int i = 0, at = 2 + keys; i < keys; i++) {
      Command command = calls.get(i).command;
      boolean writes = command.kind() != Kind.RELEASE;
      arguments[2 + i] = bytes(command.key());
      arguments[at++] = command.kind() == Kind.ACQUIRE ? NONE : join(command.token(), NONE);
      arguments[at++] = writes ? encode(command.entry()) : NONE;
      arguments[at++] = writes ? bytes(command.ttlMillis()) : NONE;
    }
    return new Request(withSource ? Request.Verb.EVAL : Request.Verb.EVALSHA, arguments);
  }

  static Entry decode(byte[] stored) {
    for (int i = 1; i < stored.length && i <= MAX_TOKEN; i++) {
      if (stored[i] == SEPARATOR) {
        return new Entry(
            new String(stored, 0, i, ISO_8859_1), Arrays.copyOfRange(stored, i + 1, stored.length));
      }
    }
    throw foreign("no token");
  }

  static UnreadableEntryException foreign(String sign) {
    return new UnreadableEntryException(
        "the key holds something that RepeatGuard did not write ("
            + sign
            + "). Choose another namespace.");
  }

  private static byte[] encode(Entry entry) {
    return join(entry.token(), entry.value());
  }

  private static byte[] join(String token, byte[] value) {
    int length = token.length();
    byte[] joined = Arrays.copyOf(bytes(token), length + 1 + value.length);
    joined[length] = SEPARATOR;
    System.arraycopy(value, 0, joined, length + 1, value.length);
    return joined;
  }

  private static byte[] bytes(long number) {
    return bytes(Long.toString(number));
  }

  /** Keys and tokens are ASCII, for which this charset is a plain copy. */
  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  private static byte[] loadScript() {
    try (InputStream script = Encoding.class.getResourceAsStream("compare-and-set.lua")) {
      return requireNonNull(script, "the jar lacks compare-and-set.lua").readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] sha1(byte[] script) {
    try {
      return bytes(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(script)));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-1", e);
    }
  }
}
