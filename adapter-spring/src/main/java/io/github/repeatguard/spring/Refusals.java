package io.github.repeatguard.spring;

import io.github.repeatguard.InvalidTokenException;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.servlet.Refusal;
import io.github.repeatguard.spi.StoreException;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Answers a refusal with 409, 422, 400 or 503. An {@code @ExceptionHandler} that names the
 * exception takes its place; a catch-all one, which would make it a 500, does not.
 */
final class Refusals implements HandlerExceptionResolver, Ordered {
  private static final System.Logger LOG = System.getLogger(Refusals.class.getName());

  private final Refusal.Handler writer;
  private final Supplier<List<ControllerAdviceBean>> advice;
  private final Map<Class<?>, ExceptionHandlerMethodResolver> handlers = new ConcurrentHashMap<>();

  Refusals(ApplicationContext context, Refusal.Handler writer) {
    this.writer = writer;
    this.advice = SingletonSupplier.of(() -> ControllerAdviceBean.findAnnotatedBeans(context));
  }

  /** Just before Spring's own resolvers. */
  @Override
  public int getOrder() {
    return -1;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception thrown) {
    Throwable failure = thrown;
    while ((failure instanceof CompletionException || failure instanceof ExecutionException)
        && failure.getCause() != null) {
      failure = failure.getCause();
    }
    Refusal refusal = refusalOf(failure);
    if (refusal == null || response.isCommitted() || isHandledByName(handler, failure)) {
      return null;
    } else if (failure instanceof StoreException) {
      LOG.log(Level.WARNING, "Answering 503, because the guard's store failed", failure);
    }
    response.resetBuffer();
    response.setStatus(refusal.status());
    try {
      writer.refuse(refusal, request, response);
    } catch (IOException | ServletException e) {
      LOG.log(Level.WARNING, "Could not write a refusal", e);
    }
    return new ModelAndView();
  }

  private static @Nullable Refusal refusalOf(Throwable failure) {
    if (failure instanceof RepeatException repeat) {
      return Refusal.of(repeat.outcome());
    } else if (failure instanceof InvalidTokenException) {
      return Refusal.INVALID_TOKEN;
    }
    return failure instanceof StoreException ? Refusal.STORE_FAILURE : null;
  }

  private boolean isHandledByName(@Nullable Object handler, Throwable failure) {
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
