package io.github.repeatguard.webflux.internal.admission;

import io.github.repeatguard.internal.event.Span;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * Carries a trace between Reactor's context and the guard, which knows only threads. A framework
 * puts one among an exchange's attributes; with none, nothing is carried.
 */
public interface Tracing {
  String ATTRIBUTE = Tracing.class.getName();
  Tracing NONE = new Tracing() {};

  static Tracing of(ServerWebExchange exchange) {
    return exchange.getAttributeOrDefault(ATTRIBUTE, NONE);
  }

  /** Asks the guard as a part of the subscriber's trace. */
  default <T> Mono<T> ask(ServerWebExchange exchange, Supplier<CompletionStage<T>> question) {
    return Mono.fromCompletionStage(question);
  }

  /** Returns the context for work that is a part of a span. */
  default Context inside(Span span, Context context) {
    return context;
  }
}
