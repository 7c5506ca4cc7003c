package io.github.repeatguard.internal.text;

/** Makes a user's text safe for one line of a log or a message. */
public final class Printable {
  private static final int MAX_SHOWN = 80;

  private Printable() {}

  /** Returns the start of the text, with a question mark for each character that is not shown. */
  public static String of(String text) {
    String start = text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
    return start.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
  }
}
