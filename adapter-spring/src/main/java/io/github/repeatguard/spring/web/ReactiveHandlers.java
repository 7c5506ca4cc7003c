package io.github.repeatguard.spring.web;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.http.internal.response.RequestClaim;
import io.github.repeatguard.webflux.RepeatGuardWebFilter;
import io.github.repeatguard.webflux.internal.admission.Answers;
import io.github.repeatguard.webflux.internal.exchange.RecordingResponse;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.validation.Errors;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.DispatchExceptionHandler;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Stands in front of the adapter that calls annotated WebFlux handlers, to see each exception
 * before an {@code @ExceptionHandler} does. It tells the filter, and answers the guard's own
 * refusals.
 */
final class ReactiveHandlers implements HandlerAdapter, DispatchExceptionHandler, Ordered {

  private final ApplicationContext context;
  private final RepeatGuardWebFilter.RefusalHandler writer;
  private final RefusalChoice choice;
  private final Supplier<List<HandlerAdapter>> others;

  ReactiveHandlers(ApplicationContext context, RepeatGuardWebFilter.RefusalHandler writer) {
    this.context = context;
    this.writer = writer;
    this.choice = new RefusalChoice(context);
    this.others =
        SingletonSupplier.of(
            () ->
                context
                    .getBeanProvider(HandlerAdapter.class)
                    .orderedStream()
                    .filter(adapter -> !(adapter instanceof ReactiveHandlers))
                    .toList());
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public boolean supports(Object handler) {
    return handler instanceof HandlerMethod;
  }

  @Override
  public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
    HandlerMethod method = (HandlerMethod) handler;
    HandlerAdapter adapter =
        others.get().stream().filter(other -> other.supports(method)).findFirst().orElseThrow();
    AtomicReference<@Nullable Throwable> seen = new AtomicReference<>();
    Consumer<Throwable> note =
        failure -> {
          seen.set(failure);
          tellFilter(exchange, failure);
        };
    RequestClaim claim = RecordingResponse.claimOf(exchange);
    boolean guarded = claim != null || method.hasMethodAnnotation(RepeatGuarded.class);
    return adapter
        .handle(exchange, guarded ? WatchedHandler.of(method, context, claim, note) : method)
        .flatMap(
            result -> {
              DispatchExceptionHandler answering = result.getExceptionHandler();
              if (answering == null) {
                // Only a handler's own result has one, so this result is an @ExceptionHandler's.
                Throwable failure = seen.get();
                if (failure == null) {
                  RepeatGuardWebFilter.failed(exchange, new UnseenException());
                  return Mono.just(result);
                }
                return refuseOr(exchange, method, failure, () -> Mono.just(result));
              }
              return Mono.just(
                  result.setExceptionHandler(
                      (same, failure) -> {
                        tellFilter(exchange, failure);
                        return refuseOr(
                            exchange, method, failure, () -> answering.handleError(same, failure));
                      }));
            });
  }

  /** Sees what no handler's own advice has answered, and failures of mapping and of routers. */
  @Override
  public Mono<HandlerResult> handleError(ServerWebExchange exchange, Throwable failure) {
    tellFilter(exchange, failure);
    return refuseOr(exchange, null, failure, () -> Mono.error(failure));
  }

  private static void tellFilter(ServerWebExchange exchange, Throwable failure) {
    RequestClaim claim = RecordingResponse.claimOf(exchange);
    if (claim != null && failure instanceof Errors) {
      // Binding errors are a deliberate refusal, whatever status answers them.
      claim.release();
    } else if (claim != null) {
      claim.threw(failure);
    }
  }

  private Mono<HandlerResult> refuseOr(
      ServerWebExchange exchange,
      @Nullable HandlerMethod method,
      Throwable thrown,
      Supplier<Mono<HandlerResult>> otherwise) {
    ProblemReport report =
        exchange.getResponse().isCommitted() ? null : choice.refusalFor(method, thrown);
    if (report == null) {
      return otherwise.get();
    }
    Answers.prepare(report, exchange.getResponse());
    return writer.refuse(report.problem(), exchange).then(Mono.empty());
  }

  /** Stands for an exception that came before the handler, or from one that has no proxy. */
  private static final class UnseenException extends Exception {
    private static final long serialVersionUID = 1L;

    UnseenException() {
      super("An @ExceptionHandler answered the request", null, false, false);
    }
  }
}
