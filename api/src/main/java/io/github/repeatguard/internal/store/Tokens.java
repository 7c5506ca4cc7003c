package io.github.repeatguard.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes the tokens that prove ownership of entries. Each is 80 random bits for this guard, a count,
 * and the time, which keeps two copies of one JVM snapshot apart. Drawing from SecureRandom for
 * each token would make all callers share its lock.
 */
public final class Tokens {
  private static final byte[] DIGITS = "0123456789abcdefghijklmnopqrstuv".getBytes(ISO_8859_1);
  private static final int LENGTH = 32;

  private final byte[] prefix = new byte[LENGTH];
  private final AtomicLong count = new AtomicLong();

  public Tokens() {
    SecureRandom random = new SecureRandom();
    put(prefix, 0, random.nextLong());
    put(prefix, 8, random.nextLong());
  }

  public String next() {
    byte[] token = prefix.clone();
    put(token, 16, count.incrementAndGet());
    put(token, 24, System.nanoTime());
    return new String(token, ISO_8859_1);
  }

  /** Returns the token of a holder's done entry: new to the store, and still known as its own. */
  public static String done(String running) {
    return running + "d";
  }

  /** Returns the token of the entry that a holder marks its key with for the nth time. */
  public static String marked(String running, int n) {
    return running + "m" + n;
  }

  /** Returns whether a token's entry is the last that its holder writes. */
  public static boolean isSettled(String token) {
    return token.equals(done(holderOf(token)));
  }

  /** Returns the running token that a token comes from. */
  public static String holderOf(String token) {
    return token.length() > LENGTH ? token.substring(0, LENGTH) : token;
  }

  private static void put(byte[] token, int at, long bits) {
    for (int i = 0; i < 8; i++) {
      token[at + i] = DIGITS[(int) (bits >>> (5 * i)) & 31];
    }
  }
}
