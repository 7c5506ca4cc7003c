package io.github.repeatguard.spring.operations;

import io.github.repeatguard.internal.event.Span;
import io.micrometer.observation.Observation;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Carries a trace between Reactor's context and the guard, which knows only threads. */
public final class ReactiveSpans {
  /** ObservationThreadLocalAccessor.KEY, whose class needs a library that may be absent. */
  private static final String OBSERVATION = "micrometer.observation";

  private ReactiveSpans() {}

  /** Asks the guard as a part of the subscriber's trace. */
  @SuppressWarnings("try") // the scope is only there to be closed
  public static <T> Mono<T> ask(Supplier<CompletionStage<T>> question) {
    return Mono.deferContextual(
        context -> {
          Observation parent = context.getOrDefault(OBSERVATION, null);
          try (Observation.Scope scope = parent == null ? null : parent.openScope()) {
            return Mono.fromCompletionStage(question.get());
          }
        });
  }

  /** Returns the context for work that is a part of a span. */
  public static Context inside(Span span, Context context) {
    return span instanceof ObservedCall call ? context.put(OBSERVATION, call.observation) : context;
  }
}
