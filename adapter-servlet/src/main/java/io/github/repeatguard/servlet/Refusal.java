package io.github.repeatguard.servlet;

import io.github.repeatguard.Outcome;
import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.servlet.internal.admission.Answers;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Why the filter answered in place of the handler: each {@link Problem}, with the means to write it
 * to a servlet response.
 */
public enum Refusal {
  /** 409: the first request is still running, and may fail. */
  IN_PROGRESS,
  /** 409: the first request succeeded, and its response is not there or not this caller's. */
  ALREADY_DONE,
  /** 422: the key or token was used for another request. */
  MISMATCH,
  /** 400: the path requires an {@code Idempotency-Key}. */
  MISSING_KEY,
  /** 400: the {@code Idempotency-Key} is empty, overlong, malformed or repeated. */
  INVALID_KEY,
  /** 400: the form token is missing, unknown or expired, or another caller's or path's. */
  INVALID_TOKEN,
  /** 413: the body or the form is over the filter's limit. */
  TOO_LARGE,
  /** 503: the store did not answer, so nothing ran. */
  STORE_FAILURE,
  /** 409: the first request failed or vanished, and some of its work may have stayed. */
  IN_DOUBT;

  /** Writes refusals in an application's own format. */
  @FunctionalInterface
  public interface Handler {
    /**
     * Answers the request. The status is already set, and so are {@code Retry-After} and {@link
     * Problem#REFERENCE_HEADER} where they apply.
     */
    void refuse(Refusal refusal, HttpServletRequest request, HttpServletResponse response)
        throws IOException, ServletException;
  }

  private final Problem problem = Problem.valueOf(name());

  /** Returns the refusal for a repeat that has no result to give. */
  public static Refusal of(Outcome.Repeat<?> repeat) {
    return of(Problem.of(repeat));
  }

  /** Returns the refusal for a problem. */
  public static Refusal of(Problem problem) {
    return valueOf(problem.name());
  }

  /** Returns the HTTP status. */
  public int status() {
    return problem.status();
  }

  /** Returns the problem type, such as {@code urn:repeatguard:in-progress}. */
  public String type() {
    return problem.type();
  }

  /** Returns a short summary in English. */
  public String title() {
    return problem.title();
  }

  /** Returns what happened and what the client can do, in English. */
  public String detail() {
    return problem.detail();
  }

  /** Writes this refusal as {@code application/problem+json}. */
  public void send(HttpServletResponse response) throws IOException {
    ProblemReport report = new ProblemReport(problem, response.getHeader(Problem.REFERENCE_HEADER));
    Answers.prepare(report, response);
    response.setContentType(ProblemReport.CONTENT_TYPE);
    // With no length the response stays open, so that a container that finds the request unread
    // can still say that it will close the connection.
    response.getOutputStream().write(report.json());
  }
}
