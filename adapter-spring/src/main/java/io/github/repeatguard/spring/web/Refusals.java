package io.github.repeatguard.spring.web;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.servlet.Refusal;
import io.github.repeatguard.servlet.internal.admission.Answers;
import io.github.repeatguard.spi.StoreException;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Answers a refusal with 409, 422, 400 or 503. An {@code @ExceptionHandler} that names the
 * exception takes its place; a catch-all one, which would make it a 500, does not.
 */
final class Refusals implements HandlerExceptionResolver, Ordered {
  private static final System.Logger LOG = System.getLogger(Refusals.class.getName());

  private final Refusal.Handler writer;
  private final NamedExceptionHandlers named;

  Refusals(ApplicationContext context, Refusal.Handler writer) {
    this.writer = writer;
    this.named = new NamedExceptionHandlers(context);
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
    Throwable failure = requireNonNull(ProblemReport.unwrapped(thrown));
    ProblemReport report = ProblemReport.of(failure);
    if (report == null || response.isCommitted() || named.answers(handler, failure)) {
      return null;
    } else if (failure instanceof StoreException) {
      LOG.log(Level.WARNING, "Answering 503, because the guard's store failed", failure);
    }
    response.resetBuffer();
    report.log();
    Answers.prepare(report, response);
    try {
      writer.refuse(Refusal.of(report.problem()), request, response);
    } catch (IOException | ServletException e) {
      LOG.log(Level.WARNING, "Could not write a refusal", e);
    }
    return new ModelAndView();
  }
}
