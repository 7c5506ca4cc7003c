package io.github.repeatguard.testsupport;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Polls for a condition, up to a limit. */
final class Wait {
  private Wait() {}

  /** A condition that throws {@link IllegalStateException} is not met yet. */
  static void until(String what, Duration limit, BooleanSupplier condition) {
    long deadline = System.nanoTime() + limit.toNanos();
    IllegalStateException failure = null;
    while (System.nanoTime() - deadline < 0) {
      try {
        if (condition.getAsBoolean()) {
          return;
        }
      } catch (IllegalStateException e) {
        failure = e;
      }
      Unchecked.run(() -> Thread.sleep(50));
    }
    throw new IllegalStateException("Waited " + limit.toSeconds() + " s for " + what, failure);
  }
}
