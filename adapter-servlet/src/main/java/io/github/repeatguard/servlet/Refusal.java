package io.github.repeatguard.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.Outcome;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Locale;

/** Why the filter answered in place of the handler. No text here holds anything of the request. */
public enum Refusal {
  /** 409: the first request is still running, and may fail. */
  IN_PROGRESS(
      409, "The request is in progress", "The same request is running now. Try again shortly."),

  /** 409: the first request succeeded, and its response is not there or not this caller's. */
  ALREADY_DONE(
      409,
      "The request is already done",
      "The same request has already succeeded, so it was not run again."),

  /** 422: the key or token was used for another request. */
  MISMATCH(
      422,
      "The key or token is already used",
      "This Idempotency-Key or form token was used for a different request. Use a new one."),

  /** 400: the path requires an {@code Idempotency-Key}. */
  MISSING_KEY(
      400,
      "The Idempotency-Key is missing",
      "Send an Idempotency-Key header with a unique value, such as a UUID."),

  /** 400: the {@code Idempotency-Key} is empty, overlong, malformed or repeated. */
  INVALID_KEY(
      400,
      "The Idempotency-Key is not valid",
      "Send one Idempotency-Key header of 1 to 255 printable ASCII characters, such as a UUID."),

  /** 400: the form token is missing, unknown or expired, or another caller's or path's. */
  INVALID_TOKEN(
      400,
      "The form token is not valid",
      "The token is missing, has expired or belongs to another form. Load the form again."),

  /** 413: the body or the form is over the filter's limit. */
  TOO_LARGE(
      413,
      "The request is too large",
      "The body is over this server's limit on size or on form fields. Send less at a time."),

  /** 503: the store did not answer, so nothing ran. */
  STORE_FAILURE(
      503,
      "The request cannot be checked now",
      "The server could not check for a repeat, so nothing was done. Try again shortly.");

  /** Writes refusals in an application's own format. */
  @FunctionalInterface
  public interface Handler {
    /** Answers the request. The status, and {@code Retry-After} if it applies, are already set. */
    void refuse(Refusal refusal, HttpServletRequest request, HttpServletResponse response)
        throws IOException, ServletException;
  }

  private final int status;
  private final String title;
  private final String detail;

  Refusal(int status, String title, String detail) {
    this.status = status;
    this.title = title;
    this.detail = detail;
  }

  /** Returns the HTTP status. */
  public int status() {
    return status;
  }

  /** Returns the problem type, such as {@code urn:repeatguard:in-progress}. */
  public String type() {
    return "urn:repeatguard:" + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Returns a short summary in English. */
  public String title() {
    return title;
  }

  /** Returns what happened and what the client can do, in English. */
  public String detail() {
    return detail;
  }

  /** Writes this refusal as {@code application/problem+json}. */
  public void send(HttpServletResponse response) throws IOException {
    byte[] body =
        "{\"type\":\"%s\",\"title\":\"%s\",\"status\":%s,\"detail\":\"%s\"}"
            .formatted(type(), title, status, detail)
            .getBytes(UTF_8);
    prepare(response);
    response.setContentType("application/problem+json");
    // With no length the response stays open, so that a container that finds the request unread
    // can still say that it will close the connection.
    response.getOutputStream().write(body);
  }

  void prepare(HttpServletResponse response) {
    response.setStatus(status);
    if (this == IN_PROGRESS || this == STORE_FAILURE) {
      response.setHeader("Retry-After", "1");
    }
  }

  /** Returns the refusal for a repeat that has no result to give. */
  public static Refusal of(Outcome.Repeat<?> repeat) {
    if (repeat instanceof Outcome.Mismatch) {
      return MISMATCH;
    }
    return repeat.isDone() ? ALREADY_DONE : IN_PROGRESS;
  }
}
