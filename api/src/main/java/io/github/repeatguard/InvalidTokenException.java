package io.github.repeatguard;

/** A form token is missing, unknown or expired, or is another user's or form's. Nothing ran. */
public final class InvalidTokenException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception that shows nothing of the token. */
  public InvalidTokenException() {
    super(
        "The form token is missing, unknown or expired, or belongs to another user or form;"
            + " issue a new one");
  }
}
