package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** One Redis command, as either client can send it. */
@SuppressWarnings("ArrayRecordComponent") // requests are never compared
public record Request(Verb verb, byte[]... arguments) {
  public enum Verb {
    SET,
    GET,
    GETEX,
    DEL,
    EVAL,
    EVALSHA,
    WAIT,
    ASKING,
    INFO,
    CLUSTER,
    SENTINEL
  }

  static Request of(Verb verb, String... arguments) {
    byte[][] encoded = new byte[arguments.length][];
    Arrays.setAll(encoded, i -> arguments[i].getBytes(UTF_8));
    return new Request(verb, encoded);
  }
}
