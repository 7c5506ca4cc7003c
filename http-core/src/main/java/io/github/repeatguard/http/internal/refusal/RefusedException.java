package io.github.repeatguard.http.internal.refusal;

import io.github.repeatguard.http.Problem;

/** Carries a refusal up to the filter. Its type is the one that {@code getParameter} may throw. */
public final class RefusedException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  final Problem problem;

  public RefusedException(Problem problem) {
    this(problem, problem.detail());
  }

  public RefusedException(Problem problem, String message) {
    super(message);
    this.problem = problem;
  }
}
