package io.github.repeatguard.spring.operations;

import io.github.repeatguard.Key;
import io.github.repeatguard.http.internal.refusal.RefusedException;
import io.github.repeatguard.http.internal.request.RequestHead;
import io.github.repeatguard.http.internal.request.Sender;
import io.github.repeatguard.internal.text.Printable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Works out which keys a named caller's {@code Idempotency-Key} may be stored under. */
final class IdempotentKeys {
  private final Set<String> identityHeaders;

  IdempotentKeys(List<String> identityHeaders) {
    this.identityHeaders = Sender.headerNames(identityHeaders);
  }

  /**
   * Returns the references for a user whom the container or the application has named. Those with
   * no tenant come last, since an entry there puts every tenant's key in doubt.
   *
   * @param headers lines such as {@code X-Tenant-Id: acme}
   * @throws IllegalArgumentException if the id or a header is malformed
   */
  Set<String> referencesOf(
      String operation, String id, String user, @Nullable String tenant, List<String> headers) {
    Set<String> references = new LinkedHashSet<>();
    for (Key key : keysOf(operation, id, user, headers)) {
      references.add(
          (StringUtils.hasText(tenant) ? key.inTenant(tenant.strip()) : key).reference());
    }
    keysOf(operation, id, user, List.of()).forEach(key -> references.add(key.reference()));
    return references;
  }

  private List<Key> keysOf(String operation, String id, String user, List<String> lines) {
    Map<String, List<String>> headers = parse(lines);
    // The filter's builder may have made any of these an identity header.
    List<Set<String>> scopings = List.of(identityHeaders, Set.copyOf(headers.keySet()));
    headers.put("idempotency-key", List.of(id));
    RequestHead head = new RequestHead("", "", "", "", "", headers);
    try {
      return scopings.stream()
          .flatMap(
              scoping ->
                  Stream.of(
                      new Sender(head, scoping, null, user, () -> null),
                      new Sender(head, scoping, user, null, () -> null)))
          .map(sender -> sender.idempotentKey(operation))
          .toList();
    } catch (RefusedException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static Map<String, List<String>> parse(List<String> lines) {
    Map<String, List<String>> headers = new HashMap<>();
    for (String line : lines) {
      int colon = line.indexOf(':');
      if (colon < 1) {
        throw new IllegalArgumentException(
            "The header \"" + Printable.of(line) + "\" must be a name, a colon and a value");
      }
      headers
          .computeIfAbsent(
              line.substring(0, colon).strip().toLowerCase(Locale.ROOT), name -> new ArrayList<>())
          .add(line.substring(colon + 1).strip());
    }
    return headers;
  }
}
