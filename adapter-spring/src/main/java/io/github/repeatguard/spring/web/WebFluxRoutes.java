package io.github.repeatguard.spring.web;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.webflux.internal.admission.Senders;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.http.HttpStatus;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** What {@link MvcRoutes} is to Spring MVC: it looks a handler up before the request reaches it. */
final class WebFluxRoutes {
  private final BeanFactory beans;
  private final Supplier<Boolean> anyAnnotated;

  WebFluxRoutes(BeanFactory beans) {
    this.beans = beans;
    this.anyAnnotated =
        SingletonSupplier.of(
            () ->
                beans.containsBean(MvcRoutes.MAPPING)
                    && mapping().getHandlerMethods().values().stream()
                        .anyMatch(WebFluxRoutes::isAnnotated));
  }

  /** A look-up does no I/O, so its answer is there at once. Without one, the filter guards. */
  boolean isLeftToAnnotation(ServerWebExchange exchange) {
    return anyAnnotated.get()
        && !Senders.headOf(exchange.getRequest()).acceptsHtml()
        && handlerOf(exchange)
            .map(WebFluxRoutes::isAnnotated)
            .defaultIfEmpty(false)
            .toFuture()
            .getNow(false);
  }

  /**
   * Adds the headers of {@code @CrossOrigin}, without which a script cannot read a refusal. The
   * look-up does that, or sets 403 for an origin that is not allowed.
   *
   * @return nothing if the origin is not allowed
   */
  Mono<ServerWebExchange> allowOrigin(ServerWebExchange exchange) {
    Mono<?> lookUp =
        exchange.getRequest().getHeaders().getOrigin() == null ? Mono.empty() : handlerOf(exchange);
    return lookUp
        .thenReturn(exchange)
        .filter(same -> !HttpStatus.FORBIDDEN.equals(same.getResponse().getStatusCode()));
  }

  private Mono<Object> handlerOf(ServerWebExchange exchange) {
    // WebFlux meets the same mismatch in a moment, and answers it.
    return Mono.defer(() -> mapping().getHandler(exchange)).onErrorComplete();
  }

  private RequestMappingHandlerMapping mapping() {
    return beans.getBean(MvcRoutes.MAPPING, RequestMappingHandlerMapping.class);
  }

  private static boolean isAnnotated(Object handler) {
    return handler instanceof HandlerMethod method
        && method.hasMethodAnnotation(RepeatGuarded.class);
  }
}
