package io.github.repeatguard.spring.web;

import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.servlet.Refusal;
import io.github.repeatguard.servlet.internal.admission.Answers;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Answers a refusal under Spring MVC, with 409, 422, 400 or 503. */
final class Refusals implements HandlerExceptionResolver, Ordered {

  private final Refusal.Handler writer;
  private final RefusalChoice choice;

  Refusals(ApplicationContext context, Refusal.Handler writer) {
    this.writer = writer;
    this.choice = new RefusalChoice(context);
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
    ProblemReport report = response.isCommitted() ? null : choice.refusalFor(handler, thrown);
    if (report == null) {
      return null;
    }
    response.resetBuffer();
    Answers.prepare(report, response);
    try {
      writer.refuse(Refusal.of(report.problem()), request, response);
    } catch (IOException | ServletException e) {
      Log.warn("Could not write a refusal", e);
    }
    return new ModelAndView();
  }
}
