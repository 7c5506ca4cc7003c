package io.github.repeatguard.chaos;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Every wait of a run ends, and says what it was for. */
final class Patience {
  static final Duration LIMIT = Duration.ofMinutes(2);

  private Patience() {}

  /** Polls a condition. One that throws, as a server that is starting makes it, is not yet true. */
  static void until(String what, Callable<Boolean> condition) throws InterruptedException {
    until(what, Duration.ofMillis(100), condition);
  }

  static void until(String what, Duration interval, Callable<Boolean> condition)
      throws InterruptedException {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    @Nullable Exception last = null;
    while (System.nanoTime() - deadline < 0) {
      try {
        if (condition.call()) {
          return;
        }
      } catch (InterruptedException e) {
        throw e;
      } catch (Exception e) {
        last = e;
      }
      Thread.sleep(interval.toMillis());
    }
    throw new IllegalStateException("Waited " + LIMIT.toSeconds() + " s until " + what, last);
  }
}
