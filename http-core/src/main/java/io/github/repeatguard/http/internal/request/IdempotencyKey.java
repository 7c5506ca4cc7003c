package io.github.repeatguard.http.internal.request;

import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.internal.refusal.RefusedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@code Idempotency-Key} header. The IETF draft makes it a structured-field string (RFC
 * 8941), but most clients send it bare, so {@code "abc"} and {@code abc} are one key.
 */
final class IdempotencyKey {
  private static final int MAX_LENGTH = 255;

  private IdempotencyKey() {}

  /** Returns the key, or null if there is no such header. */
  static @Nullable String of(RequestHead head) {
    List<String> values = head.values("idempotency-key");
    if (values.isEmpty()) {
      return null;
    }
    require(values.size() == 1);
    String text = values.get(0).strip();
    for (int i = 0; i < text.length(); i++) {
      require(text.charAt(i) >= ' ' && text.charAt(i) <= '~');
    }
    String key = text.startsWith("\"") ? unquote(text) : bare(text);
    require(!key.isBlank() && key.length() <= MAX_LENGTH);
    return key;
  }

  /** A comma is how a proxy joins a repeated header. */
  private static String bare(String text) {
    require(text.indexOf(',') < 0 && text.indexOf('"') < 0);
    return text;
  }

  private static String unquote(String text) {
    StringBuilder key = new StringBuilder(text.length());
    int at = 1;
    for (; at < text.length() && text.charAt(at) != '"'; at++) {
      if (text.charAt(at) == '\\') {
        at++;
        require(text.startsWith("\"", at) || text.startsWith("\\", at));
      }
      key.append(text.charAt(at));
    }
    // Parameters may follow the string, and mean nothing.
    require(at == text.length() - 1 || (text.startsWith(";", at + 1) && text.indexOf(',', at) < 0));
    return key.toString();
  }

  private static void require(boolean valid) {
    if (!valid) {
      throw new RefusedException(Problem.INVALID_KEY);
    }
  }
}
