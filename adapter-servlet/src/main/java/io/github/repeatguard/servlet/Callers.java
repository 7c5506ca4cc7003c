package io.github.repeatguard.servlet;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.method.Caller;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.security.Principal;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out whose request this is. Session ids and credentials leave here only as digests. */
record Callers(Function<HttpServletRequest, @Nullable String> naming) {
  static final Callers BY_PRINCIPAL = new Callers(request -> null);

  static String hostOf(HttpServletRequest request) {
    return request.getServerName().toLowerCase(Locale.ROOT);
  }

  /** Returns the caller whom the application or the container names, if any. */
  @Nullable Caller named(HttpServletRequest request) {
    String name = naming.apply(request);
    if (name != null && !name.isBlank()) {
      return known("caller:" + name, request);
    }
    Principal principal = request.getUserPrincipal();
    name = principal == null ? null : principal.getName();
    return name == null || name.isBlank() ? null : known("user:" + name, request);
  }

  /** Returns the named caller or else the HTTP session's, starting one if {@code start}. */
  @Nullable Caller known(HttpServletRequest request, boolean start) {
    Caller named = named(request);
    if (named != null) {
      return named;
    }
    HttpSession session = request.getSession(start);
    return session == null ? null : known(Key.of("session", session.getId()).toString(), request);
  }

  Caller any(HttpServletRequest request) {
    Caller known = known(request, false);
    return known != null ? known : new Caller(guess(request), null);
  }

  /** Tenants on different host names may have users of one name. A host name has no space. */
  private static Caller known(String id, HttpServletRequest request) {
    return new Caller(id, hostOf(request) + " " + id);
  }

  private static String guess(HttpServletRequest request) {
    Map<String, List<String>> credentials = new HashMap<>();
    for (Enumeration<String> names = request.getHeaderNames(); names.hasMoreElements(); ) {
      String name = names.nextElement().toLowerCase(Locale.ROOT);
      if (name.equals("cookie")
          || name.equals("authorization")
          || name.endsWith("token")
          || name.endsWith("key")) {
        credentials.put(name, Collections.list(request.getHeaders(name)));
      }
    }
    return Key.of("guess", addressOf(request), credentials).toString();
  }

  private static String addressOf(HttpServletRequest request) {
    String hops = request.getHeader("X-Forwarded-For");
    String address = hops == null ? null : HeaderValues.before(',', hops);
    if (address == null && (hops = request.getHeader("Forwarded")) != null) {
      address = HeaderValues.parameter(HeaderValues.before(',', hops), "for");
    }
    if (address == null) {
      return requireNonNullElse(request.getRemoteAddr(), "");
    }
    // Some proxies add the port, which differs between the two halves of a double click.
    if (address.startsWith("[")) {
      return HeaderValues.before(']', address.substring(1));
    }
    boolean ipv6 = address.indexOf(':') != address.lastIndexOf(':');
    return ipv6 ? address : HeaderValues.before(':', address);
  }
}
