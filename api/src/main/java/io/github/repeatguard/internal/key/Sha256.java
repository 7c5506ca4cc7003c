package io.github.repeatguard.internal.key;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The digest, less its checked exception. */
public final class Sha256 {
  private Sha256() {}

  public static MessageDigest start() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }
}
