package io.github.repeatguard.spring.web;

import io.github.repeatguard.http.internal.refusal.RefusedException;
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

/** Finds an {@code @ExceptionHandler} that is meant for an exception, and is no catch-all. */
final class NamedExceptionHandlers {
  private final Supplier<List<ControllerAdviceBean>> advice;
  private final Map<Class<?>, ExceptionHandlerMethodResolver> handlers = new ConcurrentHashMap<>();

  NamedExceptionHandlers(ApplicationContext context) {
    this.advice = SingletonSupplier.of(() -> ControllerAdviceBean.findAnnotatedBeans(context));
  }

  boolean answers(@Nullable Object handler, Throwable failure) {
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
