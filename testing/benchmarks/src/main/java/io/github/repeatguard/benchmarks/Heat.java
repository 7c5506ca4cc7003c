package io.github.repeatguard.benchmarks;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;

/**
 * One round of one contender on fresh keys, and its check.
 *
 * @param reruns how many repeats ran after their first call had ended
 */
record Heat(Sample sample, long reruns, Optional<String> fault) {
  static Heat run(
      Contender.Guard guard, boolean hasWindow, Callers callers, int copies, Duration time)
      throws Exception {
    long series = Request.freshSeries();
    Ledger ledger = new Ledger();
    Sample sample =
        callers.runFor(
            time,
            number -> {
              long request = number / copies;
              guard.tryRun(
                  Request.number(series + request),
                  () -> {
                    ledger.enter(request);
                    ledger.leave(request);
                  });
            });
    long sent = (sample.calls() + sample.errors() + copies - 1) / copies;
    Optional<String> fault = ledger.fault(sent - sample.errors(), hasWindow);
    return new Heat(sample, ledger.reruns(), fault.isPresent() ? fault : probe(guard, hasWindow));
  }

  /**
   * Fresh keys and an empty action would never expose a guard that lets everything through. So each
   * round ends with one duplicate during its first call, from another thread, and one after it.
   */
  private static Optional<String> probe(Contender.Guard guard, boolean hasWindow) throws Exception {
    Request request = Request.number(Request.freshSeries());
    Ledger ledger = new Ledger();
    Callable<Boolean> duplicate =
        () -> {
          guard.tryRun(
              request,
              () -> {
                ledger.enter(0);
                ledger.leave(0);
              });
          return true;
        };
    FutureTask<Boolean> during = new FutureTask<>(duplicate);
    guard.tryRun(
        request,
        () -> {
          ledger.enter(0);
          CompletableFuture.runAsync(during, task -> new Thread(task).start()).join();
          ledger.leave(0);
        });
    if (during.isDone()) {
      during.get();
      duplicate.call();
    }
    return ledger.fault(1, hasWindow);
  }
}
