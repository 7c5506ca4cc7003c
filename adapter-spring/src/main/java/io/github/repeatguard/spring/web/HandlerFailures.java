package io.github.repeatguard.spring.web;

import io.github.repeatguard.servlet.RepeatGuardFilter;
import io.github.repeatguard.servlet.internal.exchange.Exchange;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.core.PriorityOrdered;
import org.springframework.validation.Errors;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Tells the filter of each exception before anything answers it, and answers none itself. */
final class HandlerFailures implements HandlerExceptionResolver, PriorityOrdered {
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception thrown) {
    Exchange exchange = Exchange.of(request);
    if (exchange != null && thrown instanceof Errors && !exchange.isSettled()) {
      // Binding errors are a deliberate refusal, whatever status answers them.
      exchange.release();
    } else {
      RepeatGuardFilter.failed(request, thrown);
    }
    return null;
  }
}
