package io.github.repeatguard.testsupport;

import java.util.concurrent.Callable;

/** Spares fixtures' callers the checked exceptions that they could only rethrow. */
final class Unchecked {
  interface Step {
    void run() throws Exception;
  }

  private Unchecked() {}

  static <T> T get(Callable<T> work) {
    try {
      return work.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new IllegalStateException(e);
    }
  }

  static void run(Step step) {
    get(
        () -> {
          step.run();
          return true;
        });
  }
}
