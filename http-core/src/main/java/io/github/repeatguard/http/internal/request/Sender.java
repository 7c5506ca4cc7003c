package io.github.repeatguard.http.internal.request;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.method.Caller;
import io.github.repeatguard.internal.text.Printable;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Who sent one request, and which keys are theirs. Both filters and the annotation make their keys
 * here. Session ids, credentials and header values leave this class only as digests.
 */
public final class Sender {
  private final RequestHead head;
  private final @Nullable String name;
  private final Supplier<@Nullable String> session;
  private final Map<String, List<String>> identity = new HashMap<>();
  private final Map<String, List<String>> content = new HashMap<>();

  /**
   * Reads a request's headers.
   *
   * @param identityHeaders names in lower case that scope keys, besides those that do by default
   * @param given what the application calls the caller; null or blank leaves it to the principal
   * @param session gives the id of the session that the client sent, and is asked only if needed
   */
  public Sender(
      RequestHead head,
      Set<String> identityHeaders,
      @Nullable String given,
      @Nullable String principal,
      Supplier<@Nullable String> session) {
    this.head = head;
    this.session = session;
    this.name =
        hasText(given) ? "caller:" + given : hasText(principal) ? "user:" + principal : null;
    head.headers()
        .forEach(
            (header, values) -> {
              HeaderRole role =
                  identityHeaders.contains(header) ? HeaderRole.TENANT : HeaderRole.of(header);
              // A header that only repeats the caller's name adds nothing to it.
              if (role == HeaderRole.TENANT
                  || (role == HeaderRole.USER
                      && !values.stream().allMatch(v -> v.equals(given) || v.equals(principal)))) {
                putUnlessBlank(identity, header, values);
              } else if (role == HeaderRole.CONTENT) {
                putUnlessBlank(content, header, values);
              }
            });
  }

  /** Checks the names of headers as a user typed them, and returns them in lower case. */
  public static Set<String> headerNames(Collection<String> typed) {
    Set<String> names = new HashSet<>();
    for (String name : typed) {
      if (!name.strip().matches("[\\w.!#$%&'+^`|~-]+")) {
        throw new IllegalArgumentException(
            "Cannot use the identity header \""
                + Printable.of(name)
                + "\". Write each header's whole name by itself, such as X-Shop-Id");
      }
      names.add(name.strip().toLowerCase(Locale.ROOT));
    }
    return Set.copyOf(names);
  }

  public RequestHead head() {
    return head;
  }

  /** Returns whether the application or the container has named the caller. */
  public boolean isNamed() {
    return name != null;
  }

  /** Returns the named caller, else the session's, else a guess that owns no result. */
  public Caller caller() {
    String id = name;
    if (id == null) {
      String sessionId = session.get();
      if (sessionId == null) {
        return new Caller(Guess.at(head), null);
      }
      id = Key.of("session", sessionId).toString();
    }
    // Tenants may have users of one name. A host name and a scope have no space.
    String scope = tenantScope();
    return new Caller(id, (scope == null ? "" : scope + "@") + head.host() + " " + id);
  }

  /** Returns a digest of the headers that say whose request this is, or null if there are none. */
  @Nullable String tenantScope() {
    return identity.isEmpty() ? null : Key.of("headers", identity).toString();
  }

  /** Sets a key that already names its caller apart by this request's headers. */
  public Key withHeaders(Key key) {
    return inTenant(content.isEmpty() ? key : key.scopedBy(content));
  }

  /** Returns the key for the request's {@code Idempotency-Key}, which it must have. */
  public Key idempotentKey(String operation, Object... request) {
    String id = requireNonNull(head.idempotencyKey());
    if (name != null) {
      Key key = Key.id(operation, id).scopedBy(name);
      return inTenant(key.withFingerprint(with(content, request)));
    }
    // A retry may come from a new address or with new credentials, so no guess scopes this key.
    // Strangers may pick one id, so the request is part of it. The headers go in as a tenant does,
    // which makes the guard also look for an entry that was stored without them.
    Key key = Key.id(operation, new Object[] {id, request});
    return inTenant(content.isEmpty() ? key : key.inTenant(Key.of("headers", content).toString()));
  }

  /** Returns the fingerprint for a form token, which no header scopes. */
  public Object[] tokenFingerprint(Object... request) {
    return with(identity, with(content, request));
  }

  private Key inTenant(Key key) {
    String scope = tenantScope();
    return scope == null ? key : key.inTenant(scope);
  }

  private static Object[] with(Map<String, List<String>> headers, Object[] request) {
    return headers.isEmpty() ? request : new Object[] {request, headers};
  }

  private static void putUnlessBlank(
      Map<String, List<String>> headers, String name, List<String> values) {
    if (!values.stream().allMatch(String::isBlank)) {
      headers.put(name, values);
    }
  }

  private static boolean hasText(@Nullable String text) {
    return text != null && !text.isBlank();
  }
}
