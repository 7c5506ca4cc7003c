package io.github.repeatguard.spring.web;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.http.internal.refusal.RefusedException;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.spi.StoreException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;

/**
 * Decides, for either web stack, which exceptions the starter answers as refusals. An {@code
 * ExceptionHandler} that names the exception takes its place; a catch-all one, which would make it
 * a 500, does not.
 */
final class RefusalChoice {
  private final Supplier<List<ControllerAdviceBean>> advice;
  private final Map<Class<?>, ExceptionHandlerMethodResolver> handlers = new ConcurrentHashMap<>();

  RefusalChoice(ApplicationContext context) {
    this.advice = SingletonSupplier.of(() -> ControllerAdviceBean.findAnnotatedBeans(context));
  }

  /** Returns the refusal to send, which it logs, or null if the application answers. */
  @Nullable ProblemReport refusalFor(@Nullable Object handler, Throwable thrown) {
    Throwable failure = requireNonNull(ProblemReport.unwrapped(thrown));
    ProblemReport report = ProblemReport.of(failure);
    if (report == null || hasOwnHandler(handler, failure)) {
      return null;
    } else if (failure instanceof StoreException) {
      Log.warn("Answering 503, because the guard's store failed", failure);
    }
    report.log();
    return report;
  }

  private boolean hasOwnHandler(@Nullable Object handler, Throwable failure) {
    if (failure instanceof RefusedException) {
      // It is not public, so a handler that takes it means some other IllegalStateException.
      return false;
    }
    Class<?> controller = handler instanceof HandlerMethod method ? method.getBeanType() : null;
    Stream<Class<?>> advisers =
        advice.get().stream()
            .filter(bean -> bean.isApplicableToBeanType(controller))
            .flatMap(bean -> Stream.<Class<?>>ofNullable(bean.getBeanType()));
    return Stream.concat(Stream.<Class<?>>ofNullable(controller), advisers)
        .map(type -> handlers.computeIfAbsent(type, ExceptionHandlerMethodResolver::new))
        .anyMatch(
            methods ->
                !Objects.equals(
                    methods.resolveMethodByExceptionType(failure.getClass()),
                    methods.resolveMethodByExceptionType(RuntimeException.class)));
  }
}
