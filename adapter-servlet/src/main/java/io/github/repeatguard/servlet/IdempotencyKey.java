package io.github.repeatguard.servlet;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Enumeration;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@code Idempotency-Key} header. The IETF draft makes it a structured-field string (RFC
 * 8941), but most clients send it bare, so {@code "abc"} and {@code abc} are one key.
 */
final class IdempotencyKey {
  private static final int MAX_LENGTH = 255;

  private IdempotencyKey() {}

  /** Returns the key, or null if there is no such header. */
  static @Nullable String of(HttpServletRequest request) {
    Enumeration<String> headers = request.getHeaders("Idempotency-Key");
    if (headers == null || !headers.hasMoreElements()) {
      return null;
    }
    String text = requireNonNullElse(headers.nextElement(), "").strip();
    require(!headers.hasMoreElements());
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
      throw new RefusedException(Refusal.INVALID_KEY);
    }
  }
}
