package io.github.repeatguard.http.internal.request;

import io.github.repeatguard.http.internal.refusal.RefusedException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request less its body, as any web stack can give it.
 *
 * @param path as it was sent, with the context path and with its escapes
 * @param query as it was sent, or empty
 * @param host the name that the client asked for, with no port
 * @param peer the address at the other end of the connection, or empty
 * @param headers by their names in lower case
 */
public record RequestHead(
    String method,
    String path,
    String query,
    String host,
    String peer,
    Map<String, List<String>> headers) {

  public RequestHead {
    host = host.toLowerCase(Locale.ROOT);
  }

  /**
   * Returns the {@code Idempotency-Key}, or null if there is none.
   *
   * @throws RefusedException if it is malformed
   */
  public @Nullable String idempotencyKey() {
    return IdempotencyKey.of(this);
  }

  /** Returns whether the client will show the response as a page. */
  public boolean acceptsHtml() {
    String accept = first("accept");
    return accept != null && accept.toLowerCase(Locale.ROOT).contains("text/html");
  }

  List<String> values(String name) {
    return headers.getOrDefault(name, List.of());
  }

  @Nullable String first(String name) {
    List<String> values = values(name);
    return values.isEmpty() ? null : values.get(0);
  }
}
