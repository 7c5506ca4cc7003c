package io.github.repeatguard.http;

import io.github.repeatguard.Outcome;
import java.util.Locale;

/**
 * Why the guard answered a request in place of its handler. Each text names the client's safe next
 * step, and holds nothing of the request.
 */
public enum Problem {
  /** 409: the first request is still running, and may fail. */
  IN_PROGRESS(
      409,
      "The request is in progress",
      "The same request is running now. Try again shortly, unchanged and with the same key."),

  /** 409: the first request succeeded, and its response is not there or not this caller's. */
  ALREADY_DONE(
      409,
      "The request is already done",
      "The same request has already succeeded, so it was not run a second time. Treat it as done,"
          + " and do not resend it."),

  /** 409: the first request failed or vanished, and some of its work may have stayed. */
  IN_DOUBT(
      409,
      "The request may have been done",
      "An earlier attempt broke off, and some of its work may have stayed. Nothing was run now. Do"
          + " not resend it, with this key or another, until you know what became of that attempt."),

  /** 422: the key or token was used for another request. */
  MISMATCH(
      422,
      "The key or token is already used",
      "This Idempotency-Key or form token was used for a request with other content, and that first"
          + " request stands. To retry it, send exactly the same bytes. Under another key, this"
          + " request would run as well as the first."),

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
      "The token is missing, has expired or belongs to another form. Load the form again. If you"
          + " have sent it before, first check whether that went through."),

  /** 413: the body or the form is over the filter's limit. */
  TOO_LARGE(
      413,
      "The request is too large",
      "The body is over this server's limit on size or on form fields. Send less at a time."),

  /** 503: the store did not answer, so nothing ran. */
  STORE_FAILURE(
      503,
      "The request cannot be checked now",
      "The server could not check for a repeat, so this attempt did nothing. Try again shortly,"
          + " unchanged and with the same key.");

  /**
   * The header of a refusal that holds its key's reference, by which an operator finds the key. It
   * is set before an application's own code writes the refusal.
   */
  public static final String REFERENCE_HEADER = "Idempotent-Reference";

  private final int status;
  private final String title;
  private final String detail;

  Problem(int status, String title, String detail) {
    this.status = status;
    this.title = title;
    this.detail = detail;
  }

  /** Returns the problem for a repeat that has no result to give. */
  public static Problem of(Outcome.Repeat<?> repeat) {
    if (repeat instanceof Outcome.Mismatch) {
      return MISMATCH;
    } else if (repeat instanceof Outcome.InDoubt) {
      return IN_DOUBT;
    }
    return repeat.isDone() ? ALREADY_DONE : IN_PROGRESS;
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
}
