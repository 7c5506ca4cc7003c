package io.github.repeatguard.webflux.internal.admission;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.http.internal.request.HeaderValues;
import io.github.repeatguard.http.internal.request.RequestHead;
import io.github.repeatguard.http.internal.request.Sender;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.Principal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpCookie;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Mono;

/**
 * Reads from an exchange who sent it.
 *
 * @param naming the application's own name for a caller
 */
public record Senders(
    Function<ServerWebExchange, Mono<String>> naming, Set<String> identityHeaders) {
  static final Senders DEFAULT = new Senders(exchange -> Mono.empty(), Set.of());

  private static final String ANONYMOUS =
      "org.springframework.security.authentication.AnonymousAuthenticationToken";

  public static RequestHead headOf(ServerHttpRequest request) {
    Map<String, List<String>> headers = new HashMap<>();
    request
        .getHeaders()
        .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values));
    URI uri = request.getURI();
    // A URI has no host if its name has an underscore.
    String host = uri.getHost();
    if (host == null) {
      host = HeaderValues.before(':', requireNonNullElse(uri.getAuthority(), ""));
    }
    InetSocketAddress peer = request.getRemoteAddress();
    return new RequestHead(
        request.getMethod().name(),
        uri.getRawPath(),
        requireNonNullElse(uri.getRawQuery(), ""),
        host,
        peer == null ? "" : peer.getHostString(),
        headers);
  }

  /** Returns the sender, whose name is {@code signedIn} if the exchange has no principal. */
  public Mono<Sender> of(ServerWebExchange exchange, RequestHead head, Mono<String> signedIn) {
    Mono<String> principal =
        exchange
            .<Principal>getPrincipal()
            .filter(user -> !isAnonymous(user.getClass()))
            .mapNotNull(Principal::getName)
            .switchIfEmpty(signedIn);
    return Mono.zip(naming.apply(exchange).defaultIfEmpty(""), principal.defaultIfEmpty(""))
        .flatMap(
            names -> {
              Function<@Nullable String, Sender> withSession =
                  id -> new Sender(head, identityHeaders, names.getT1(), names.getT2(), () -> id);
              Sender sender = withSession.apply(null);
              return sender.isNamed()
                  ? Mono.just(sender)
                  : sentSession(exchange).map(withSession).defaultIfEmpty(sender);
            });
  }

  /** Spring Security can give all who are not signed in one principal, which names none of them. */
  private static boolean isAnonymous(@Nullable Class<?> type) {
    return type != null && (type.getName().equals(ANONYMOUS) || isAnonymous(type.getSuperclass()));
  }

  /** A session that this very request started does not count, since its repeat starts another. */
  private static Mono<String> sentSession(ServerWebExchange exchange) {
    Collection<List<HttpCookie>> cookies = exchange.getRequest().getCookies().values();
    if (cookies.isEmpty()) {
      return Mono.empty();
    }
    return exchange
        .getSession()
        .map(WebSession::getId)
        .filter(
            id -> cookies.stream().flatMap(List::stream).anyMatch(c -> c.getValue().equals(id)));
  }
}
