package io.github.repeatguard.internal.store;

import java.util.Arrays;
import java.util.stream.Stream;

/** Why a key is in doubt. Its code is stored, so it never changes. */
public enum Doubt {
  FAILED_AFTER_COMMIT('f', "its work failed, and a transaction of it has committed or may have"),
  UNKNOWN_COMMIT('c', "its commit was sent, and nobody learnt how that ended"),
  UNFINISHED('w', "a transaction of it has committed or may have, and its end is not recorded"),
  VANISHED('v', "it was to run at most once, and its holder died or lost its lease"),
  FAILED('x', "it was to run at most once, and it failed or rolled back"),
  NO_TENANT('t', "its id is recorded with no tenant, so nobody knows whose request that was");

  final byte code;
  private final String text;

  Doubt(char code, String text) {
    this.code = (byte) code;
    this.text = text;
  }

  /** Returns the cause in words, for the value of a key in doubt. */
  public static String explain(Stored value) {
    return Stream.of(values())
        .filter(doubt -> doubt.isCauseOf(value))
        .map(doubt -> doubt.text)
        .findAny()
        .orElse("its cause is unknown to this version");
  }

  public boolean isCauseOf(Stored value) {
    return Arrays.equals(value.result(), new byte[] {code});
  }
}
