package io.github.repeatguard;

import java.util.List;

/** Work on several requests at once, none of which must be done twice. */
@FunctionalInterface
public interface BatchAction<R, X extends Exception> {
  /** Does the work for all of these requests, or throws. The list is never empty. */
  void run(List<R> requests) throws X;
}
