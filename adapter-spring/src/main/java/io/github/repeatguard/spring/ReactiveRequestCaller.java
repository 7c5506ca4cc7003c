package io.github.repeatguard.spring;

import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** What {@link RequestCaller} is to a servlet application, for one on WebFlux. */
@FunctionalInterface
public interface ReactiveRequestCaller {
  /**
   * Returns a name that no other caller has and that a client cannot forge, since results are
   * replayed by it. No name or a blank one leaves it to the principal.
   */
  Mono<String> nameOf(ServerWebExchange exchange);
}
