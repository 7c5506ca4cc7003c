package io.github.repeatguard.benchmarks;

import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.Objects;

/** Compares the live heap before, a tenth of the way through, and after many distinct keys. */
final class HeapGrowth {
  private static final int FLAT_BYTES = 1_000_000;

  private HeapGrowth() {}

  static void run(Bench bench) throws Exception {
    if (bench.site == Site.MEMORY) {
      // With a window, the heap would measure the in-memory store and not the guard.
      try (RepeatGuard guard = RepeatGuard.inMemory()) {
        measure(
            bench,
            "memory, no window",
            guard.with(p -> p.withWindow(Duration.ZERO)),
            2,
            10_000_000);
      }
      return;
    }
    try (RepeatGuard guard = bench.guard(bench.site.provider).build();
        Field field = bench.field()) {
      measure(bench, bench.site + ", default window", guard, Load.SERVLET.inFlight, 1_000_000);
      field.clear(Contender.REPEATGUARD);
    }
  }

  private static void measure(
      Bench bench, String subject, RepeatGuard guard, int threads, long usual) throws Exception {
    long calls =
        Objects.requireNonNullElse(
            bench.options.heapCalls, bench.options.quick ? usual / 100 : usual);
    Callers.Call call = Calls.plain(guard);
    try (Callers callers = Callers.platform(threads)) {
      callers.runTimes(calls / 50, call);
      long before = Gauges.liveHeap();
      callers.runTimes(calls / 10, call);
      long early = Gauges.liveHeap();
      callers.runTimes(calls - calls / 10, call);
      long after = Gauges.liveHeap();
      bench.results.save(
          Row.of(Part.HEAP, "%s, %s calls".formatted(subject, Units.number((double) calls)))
              .bytes("Before", (double) before)
              .bytes("After a tenth", (double) early)
              .bytes("After all", (double) after)
              .bytes("Growth", (double) (after - before))
              .target("under 1 MB", after - before < FLAT_BYTES));
    }
  }
}
