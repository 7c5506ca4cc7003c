package io.github.repeatguard.spring;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The digest, less its checked exception. */
final class Sha256 {
  private Sha256() {}

  static MessageDigest start() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }
}
