package io.github.repeatguard.servlet;

/** Carries a refusal up to the filter. Its type is the one that {@code getParameter} may throw. */
final class RefusedException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  final Refusal refusal;

  RefusedException(Refusal refusal) {
    this(refusal, refusal.detail());
  }

  RefusedException(Refusal refusal, String message) {
    super(message);
    this.refusal = refusal;
  }
}
