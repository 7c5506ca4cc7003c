package io.github.repeatguard.spring.operations;

import io.github.repeatguard.internal.event.Span;
import io.github.repeatguard.spring.operations.RoutePatterns.Route;
import io.github.repeatguard.webflux.internal.admission.Tracing;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.reactive.result.method.RequestMappingInfo;
import org.springframework.web.reactive.result.method.RequestMappingInfoHandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Puts a WebFlux request, and its observation, on the thread while the filter asks the guard. */
final class ReactiveTracing implements Tracing, CurrentRoute, WebFilter, Ordered {
  private final RoutePatterns patterns;

  @SuppressWarnings("ThreadLocalUsage") // there is one of these for each application
  private final ThreadLocal<@Nullable ServerHttpRequest> asking = new ThreadLocal<>();

  ReactiveTracing(ListableBeanFactory beans) {
    this.patterns =
        new RoutePatterns(
            () ->
                beans.getBeanProvider(RequestMappingInfoHandlerMapping.class).stream()
                    .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
                    .flatMap(ReactiveTracing::routes));
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    exchange.getAttributes().put(ATTRIBUTE, this);
    return chain.filter(exchange);
  }

  @Override
  public <T> Mono<T> ask(ServerWebExchange exchange, Supplier<CompletionStage<T>> question) {
    return ReactiveSpans.ask(
        () -> {
          asking.set(exchange.getRequest());
          try {
            return question.get();
          } finally {
            asking.remove();
          }
        });
  }

  @Override
  public Context inside(Span span, Context context) {
    return ReactiveSpans.inside(span, context);
  }

  @Override
  public @Nullable String pattern() {
    ServerHttpRequest request = asking.get();
    return request == null ? null : patterns.match(request.getMethod().name(), request.getPath());
  }

  private static Stream<Route> routes(RequestMappingInfo info) {
    return info.getPatternsCondition().getPatterns().stream()
        .map(pattern -> new Route(pattern, info.getMethodsCondition().getMethods()));
  }
}
