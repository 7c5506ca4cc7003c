package io.github.repeatguard.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.LongFunction;

/** One round of one contender on fresh keys, and its check. */
record Heat(Sample sample, Optional<String> fault) {
  private static final CompletableFuture<Boolean> ENDED = CompletableFuture.completedFuture(true);

  static Heat run(
      Contender.Guard guard, boolean hasWindow, Callers callers, int copies, Duration time)
      throws Exception {
    long series = Request.freshSeries();
    Ledger ledger = new Ledger();
    LongFunction<Request> request = call -> Request.number(series + call / copies);
    Sample sample =
        guard instanceof Contender.AsyncGuard async
            ? callers.startFor(
                time,
                call ->
                    async.start(
                        request.apply(call),
                        () -> {
                          ledger.pass(call / copies);
                          return ENDED;
                        }))
            : callers.runFor(
                time, call -> guard.tryRun(request.apply(call), () -> ledger.pass(call / copies)));
    long sent = (sample.calls() + sample.errors() + copies - 1) / copies;
    Optional<String> fault = ledger.fault(sent - sample.errors(), hasWindow);
    return new Heat(sample, fault.isPresent() ? fault : probe(guard, hasWindow));
  }

  static long calls(List<Heat> heats) {
    return heats.stream().mapToLong(heat -> heat.sample.calls()).sum();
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
          guard.tryRun(request, () -> ledger.pass(0));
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
