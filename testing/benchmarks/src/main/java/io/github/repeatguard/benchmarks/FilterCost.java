package io.github.repeatguard.benchmarks;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.servlet.RepeatGuardFilter;
import io.github.repeatguard.webflux.RepeatGuardWebFilter;
import java.lang.management.MemoryPoolMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Mono;

/** The time and heap that each filter adds to a request, on the in-memory provider. */
final class FilterCost {
  /** Less than the largest body, so that a filter that kept it would run out of memory. */
  static final String HEAP = "-Xmx64m";

  private static final int SMALL = 1000;
  private static final String USER = "user-48213";

  private final AtomicBoolean weigh = new AtomicBoolean();
  private final AtomicLong heapInHandler = new AtomicLong();
  private final Options options;

  private FilterCost(Options options) {
    this.options = options;
  }

  static void run(Bench bench) throws Exception {
    FilterCost cost = new FilterCost(bench.options);
    try (RepeatGuard guard = RepeatGuard.inMemory();
        WebServer server =
            new TomcatServer(
                RepeatGuardFilter.builder(guard).caller(request -> USER).build(),
                cost::inHandler)) {
      cost.measureAll(bench, server, "Servlet, ");
    }
    try (RepeatGuard guard = RepeatGuard.inMemory();
        WebServer server =
            new NettyServer(
                RepeatGuardWebFilter.builder(guard).caller(exchange -> Mono.just(USER)).build(),
                cost::inHandler)) {
      cost.measureAll(bench, server, "WebFlux, ");
    }
  }

  private void measureAll(Bench bench, WebServer server, String stack) throws Exception {
    bench.results.save(measure(server, stack + "1 KB", SMALL, false));
    bench.results.save(measure(server, stack + "1 MB", 1_000_000, false));
    bench.results.save(measure(server, stack + "100 MB", 100_000_000, false));
    // Last, since these responses stay in the in-memory store for a day.
    bench.results.save(measure(server, stack + "1 KB with an Idempotency-Key", SMALL, true));
  }

  private void inHandler() {
    if (weigh.get()) {
      heapInHandler.set(Gauges.liveHeap());
    }
  }

  private Row measure(WebServer server, String name, int bytes, boolean keyed) throws Exception {
    long warmUpEnd = System.nanoTime() + options.warmUp().toNanos() / (bytes == SMALL ? 1 : 7);
    for (int i = 0; i < 20_000 && System.nanoTime() < warmUpEnd; i++) {
      server.post(WebServer.PLAIN, bytes, keyed);
      server.post(WebServer.GUARDED, bytes, keyed);
    }
    new Compilers().await();

    List<long[]> pairs = new ArrayList<>();
    long end = System.nanoTime() + options.round().toNanos() * options.rounds() / 2;
    Gauges.heapPools().forEach(MemoryPoolMXBean::resetPeakUsage);
    while (pairs.size() < options.rounds() || (pairs.size() < 5000 && System.nanoTime() < end)) {
      long plain = server.post(WebServer.PLAIN, bytes, keyed);
      pairs.add(new long[] {plain, server.post(WebServer.GUARDED, bytes, keyed)});
    }
    long peak = Gauges.heapPools().mapToLong(pool -> pool.getPeakUsage().getUsed()).sum();
    double plain = Sample.median(pairs, pair -> (double) pair[0]);
    double guarded = Sample.median(pairs, pair -> (double) pair[1]);

    weigh.set(true);
    server.post(WebServer.PLAIN, bytes, keyed);
    long heapWithout = heapInHandler.get();
    server.post(WebServer.GUARDED, bytes, keyed);
    weigh.set(false);

    Row row =
        Row.of(Part.FILTER, name)
            .time("Without", plain)
            .time("With", guarded)
            .time("Added", guarded - plain)
            .bytes("Live heap added", (double) (heapInHandler.get() - heapWithout))
            .bytes("Peak heap, garbage included", (double) peak);
    return bytes == SMALL && server instanceof TomcatServer
        ? row.target("adds under 50 µs", guarded - plain < 50_000)
        : row;
  }
}
