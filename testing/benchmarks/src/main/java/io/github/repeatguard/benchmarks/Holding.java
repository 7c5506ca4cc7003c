package io.github.repeatguard.benchmarks;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.Listener;
import io.github.repeatguard.RepeatGuard;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Holds 10,000 keys on a 3 s lease, which asks the store for 10,000 renewals a second. */
final class Holding {
  private static final Duration LEASE = Duration.ofSeconds(3);
  private static final int CALLERS = 200;

  /** Lanes and workers start as they are needed, but their number does not follow the keys'. */
  private static final int MORE_THREADS = 32;

  private static final Logger GUARD_LOG = Logger.getLogger(RepeatGuard.class.getPackageName());

  private Holding() {}

  static void run(Bench bench) throws Exception {
    for (String provider : bench.providers()) {
      AtomicLong lost = new AtomicLong();
      Listener listener =
          new Listener() {
            @Override
            public void onLeaseLost(Key key) {
              lost.incrementAndGet();
            }
          };
      try (Field field = bench.field();
          RepeatGuard guard = bench.guard(provider).listener(listener).build();
          Callers callers = Callers.platform(CALLERS)) {
        Compilers.warmUp(
            bench.options.warmUp().dividedBy(2),
            pass -> {
              callers.runFor(bench.options.round(), Calls.plain(guard)).orThrow();
              field.clear(Contender.REPEATGUARD);
            });
        // Lost leases are counted. Thousands of warnings would bury the figures.
        GUARD_LOG.setLevel(Level.SEVERE);
        bench.results.save(
            hold(bench, provider, guard.with(p -> p.withLease(LEASE)), callers, lost));
        field.clear(Contender.REPEATGUARD);
      } finally {
        GUARD_LOG.setLevel(null);
      }
    }
  }

  private static Row hold(
      Bench bench, String provider, RepeatGuard guard, Callers callers, AtomicLong reported)
      throws Exception {
    int keys = bench.options.quick ? 1000 : 10_000;
    Duration time = bench.options.duration(Duration.ofMinutes(1));
    String seconds = Units.time((double) time.toNanos());
    Progress.say("holding %,d keys through %s for %s", keys, provider, seconds);
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Claim<?>[] claims = new Claim<?>[keys];
    long series = Request.freshSeries();
    long heapBefore = Gauges.liveHeap();
    int threadsBefore = threads.getThreadCount();
    threads.resetPeakThreadCount();

    callers.runTimes(
        keys,
        n -> claims[(int) n] = Calls.claim(guard.tryAcquire(Request.number(series + n).key())));
    TimeUnit.MILLISECONDS.sleep(time.toMillis() / 2);
    double heapEach = (double) (Gauges.liveHeap() - heapBefore) / keys;
    TimeUnit.MILLISECONDS.sleep(time.toMillis() / 2);

    int moreThreads = threads.getPeakThreadCount() - threadsBefore;
    // The store has the last word: a success is confirmed only if its entry was there throughout.
    AtomicLong unconfirmed = new AtomicLong();
    callers.runTimes(
        keys, n -> unconfirmed.addAndGet(claims[(int) n].complete().confirmed() ? 0 : 1));
    long lost = Math.max(reported.get(), unconfirmed.get());
    return Row.of(Part.HOLD, bench.subject(provider))
        .number("Keys", keys)
        .with("Held for", seconds)
        .number("Leases lost", (double) lost)
        .number("Threads added", moreThreads)
        .bytes("Heap for each", heapEach)
        .target(
            "none lost, at most " + MORE_THREADS + " threads, under 1 KB",
            lost == 0 && moreThreads <= MORE_THREADS && heapEach < 1000);
  }
}
