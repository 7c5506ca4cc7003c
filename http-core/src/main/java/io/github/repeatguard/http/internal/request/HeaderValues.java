package io.github.repeatguard.http.internal.request;

import org.jspecify.annotations.Nullable;

/** Takes apart header values of the shape {@code value; name=parameter}. */
public final class HeaderValues {
  private HeaderValues() {}

  public static String before(char separator, String text) {
    int end = text.indexOf(separator);
    return (end < 0 ? text : text.substring(0, end)).strip();
  }

  /** Returns a parameter without its quotes. Those that the filter reads hold no semicolon. */
  public static @Nullable String parameter(String header, String name) {
    for (String pair : header.split(";", -1)) {
      int equals = pair.indexOf('=');
      if (equals >= 0 && before('=', pair).equalsIgnoreCase(name)) {
        return pair.substring(equals + 1).strip().replace("\"", "");
      }
    }
    return null;
  }
}
