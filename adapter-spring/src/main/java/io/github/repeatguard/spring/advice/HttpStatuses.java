package io.github.repeatguard.spring.advice;

import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.ClassUtils;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.servlet.ModelAndView;

/** Reads the HTTP status that a method answers with. It also works without the web libraries. */
final class HttpStatuses {
  private static final boolean HAS_WEB = has("org.springframework.http.ResponseEntity");
  private static final boolean HAS_MVC = has("org.springframework.web.servlet.ModelAndView");
  private static final boolean HAS_SERVLET = has("jakarta.servlet.http.HttpServletResponse");

  private HttpStatuses() {}

  /** Returns the status in the result, or else on a response among the arguments, or else 0. */
  static int of(@Nullable Object result, @Nullable Object[] arguments) {
    if (HAS_WEB && result instanceof ResponseEntity<?> response) {
      return response.getStatusCode().value();
    } else if (HAS_WEB && result instanceof ProblemDetail problem) {
      return Math.max(problem.getStatus(), 400);
    } else if (HAS_WEB && result instanceof ErrorResponse error) {
      return error.getStatusCode().value();
    } else if (HAS_MVC && result instanceof ModelAndView page && page.getStatus() != null) {
      return page.getStatus().value();
    }
    for (Object argument : arguments) {
      if (HAS_SERVLET && argument instanceof HttpServletResponse response) {
        return response.getStatus();
      } else if (HAS_WEB && argument instanceof ServerWebExchange exchange) {
        return statusOf(exchange.getResponse());
      } else if (HAS_WEB && argument instanceof ServerHttpResponse response) {
        return statusOf(response);
      }
    }
    return 0;
  }

  /** Returns whether an exception asks to be answered with a 4xx. */
  static boolean isClientError(Throwable failure) {
    if (!HAS_WEB) {
      return false;
    } else if (failure instanceof ErrorResponse error) {
      return error.getStatusCode().is4xxClientError();
    }
    ResponseStatus status =
        AnnotatedElementUtils.findMergedAnnotation(failure.getClass(), ResponseStatus.class);
    return status != null && status.code().is4xxClientError();
  }

  private static int statusOf(ServerHttpResponse response) {
    HttpStatusCode status = response.getStatusCode();
    return status == null ? 0 : status.value();
  }

  private static boolean has(String type) {
    return ClassUtils.isPresent(type, HttpStatuses.class.getClassLoader());
  }
}
