package io.github.repeatguard.servlet.internal.admission;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.http.internal.request.RequestHead;
import io.github.repeatguard.http.internal.request.Sender;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.security.Principal;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a servlet request who sent it.
 *
 * @param naming the application's own name for a caller
 */
public record Senders(
    Function<HttpServletRequest, @Nullable String> naming, Set<String> identityHeaders) {
  static final Senders DEFAULT = new Senders(request -> null, Set.of());

  public static RequestHead headOf(HttpServletRequest request) {
    Map<String, List<String>> headers = new HashMap<>();
    for (Enumeration<String> names = request.getHeaderNames(); names.hasMoreElements(); ) {
      String name = names.nextElement();
      List<String> values = Collections.list(request.getHeaders(name));
      values.replaceAll(value -> requireNonNullElse(value, ""));
      headers.put(name.toLowerCase(Locale.ROOT), values);
    }
    return new RequestHead(
        request.getMethod(),
        request.getRequestURI(),
        requireNonNullElse(request.getQueryString(), ""),
        request.getServerName(),
        requireNonNullElse(request.getRemoteAddr(), ""),
        headers);
  }

  /** Returns the sender, whose name is {@code signedIn} if the request has no principal. */
  public Sender of(HttpServletRequest request, RequestHead head, @Nullable String signedIn) {
    Principal principal = request.getUserPrincipal();
    String user = principal == null ? signedIn : principal.getName();
    return new Sender(
        head, identityHeaders, naming.apply(request), user, () -> sentSession(request));
  }

  /** Returns the sender for a form token, which starts a session for a caller with no name. */
  Sender withSession(HttpServletRequest request) {
    Principal principal = request.getUserPrincipal();
    return new Sender(
        headOf(request),
        identityHeaders,
        naming.apply(request),
        principal == null ? null : principal.getName(),
        () -> request.getSession().getId());
  }

  /** A session that this very request started does not count, since its repeat starts another. */
  private static @Nullable String sentSession(HttpServletRequest request) {
    HttpSession session = request.getSession(false);
    if (session == null) {
      return null;
    }
    // A session stays new until its first request has ended, and the next may come before that.
    // Jetty adds its node's name to the id that it sends.
    String sent = request.getRequestedSessionId();
    boolean joined = !session.isNew() || (sent != null && sent.startsWith(session.getId()));
    return joined ? session.getId() : null;
  }
}
