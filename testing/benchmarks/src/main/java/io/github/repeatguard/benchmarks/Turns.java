package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/** Several ways to handle the same kind of request, which take turns in short rounds. */
final class Turns {
  /** The way that has no guard, and so is not expected to refuse a duplicate. */
  static final String UNGUARDED = "no guard";

  /** A way warms up for one load at a time, and so gets a part of a contender's time. */
  private static final int WARM_UP_SHARES = 3;

  /** Does the work of each request that is no duplicate. */
  interface Way {
    void handle(List<Request> requests) throws Exception;
  }

  /** One way's speed must be {@code ratio} times that of the way named {@code rival}. */
  record Target(String rival, double ratio) {}

  private final Bench bench;
  private final Part part;
  private final Map<String, Way> ways = new LinkedHashMap<>();
  private final int requestsPerCall;
  private final Callable<Long> takeWorkDone;
  private final AtomicLong next = new AtomicLong(Request.freshSeries());

  /** {@code takeWorkDone} counts the requests whose work was done since it was last called. */
  Turns(Bench bench, Part part, int requestsPerCall, Callable<Long> takeWorkDone) {
    this.bench = bench;
    this.part = part;
    this.requestsPerCall = requestsPerCall;
    this.takeWorkDone = takeWorkDone;
  }

  void add(String name, Way way) {
    if (bench.options.wants(name)) {
      ways.put(name, way);
    }
  }

  /** Adds a way that no target needs. A whole run has no time for it. */
  void addExtra(String name, Way way) {
    if (bench.options.names(part)) {
      add(name, way);
    }
  }

  /** Gives the ways equal turns, until all are compiled. */
  private void warmUp(Callers callers) throws Exception {
    Compilers.warmUp(
        bench.options.warmUp().multipliedBy(ways.size()).dividedBy(WARM_UP_SHARES),
        pass -> {
          for (String name : ways.keySet()) {
            callers.runFor(bench.options.round(), call(name)).orThrow();
          }
        });
    takeWorkDone.call();
  }

  /**
   * Saves a row for each way. The one named {@code ours} is held to the targets, but on H2 and
   * MySQL only compared.
   */
  void race(Load load, String ours, List<Target> targets) throws Exception {
    List<String> names = List.copyOf(ways.keySet());
    Map<String, List<Sample>> samples = new LinkedHashMap<>();
    names.forEach(name -> samples.put(name, new ArrayList<>()));
    try (Callers callers = load.callers()) {
      warmUp(callers);
      Compilers compilers = new Compilers();
      for (int round = 0; round < bench.options.rounds(); round++) {
        for (int i = 0; i < names.size(); i++) {
          // Each round starts with another way.
          String name = names.get((round + i) % names.size());
          requireNonNull(samples.get(name)).add(turn(name, callers));
        }
      }
      bench.results.save(compilers.row(part, bench.site).under(load));
    }
    check(samples);
    report(load, ours, targets, samples);
  }

  private Sample turn(String name, Callers callers) throws Exception {
    long serverBefore = bench.options.verbose ? Gauges.serverCpuNanos() : 0;
    Sample sample = callers.runFor(bench.options.round(), call(name)).orThrow();
    if (bench.options.verbose) {
      Progress.say(
          "    %s: %s/s, CPU a call %s here and %s in the server",
          name,
          Units.number(perSecond(sample)),
          Units.time(sample.cpuNanosPerCall()),
          Units.time((double) (Gauges.serverCpuNanos() - serverBefore) / sample.calls()));
    }
    return sample;
  }

  /** Fresh requests would never expose a guard that lets everything through, so some repeat. */
  private void check(Map<String, List<Sample>> samples) throws Exception {
    long calls = samples.values().stream().flatMap(List::stream).mapToLong(Sample::calls).sum();
    Calls.check(takeWorkDone.call() == calls * requestsPerCall, "Not every request ran once");
    for (Map.Entry<String, Way> way : ways.entrySet()) {
      List<Request> requests = freshRequests();
      way.getValue().handle(requests);
      way.getValue().handle(requests);
      long runs = takeWorkDone.call();
      Calls.check(
          runs == (way.getKey().endsWith(UNGUARDED) ? 2L : 1L) * requestsPerCall,
          "%s ran %d times for %d requests".formatted(way.getKey(), runs, requestsPerCall));
    }
  }

  private void report(
      Load load, String ours, List<Target> targets, Map<String, List<Sample>> samples)
      throws IOException {
    for (Map.Entry<String, List<Sample>> way : samples.entrySet()) {
      bench.results.save(
          Row.detail(part, bench.site + ": " + way.getKey())
              .under(load)
              .number("Requests/s", Sample.median(way.getValue(), this::perSecond)));
    }
    List<Sample> own = samples.get(ours);
    for (Target target : targets) {
      List<Sample> rival = samples.get(target.rival());
      if (own != null && rival != null) {
        Row row =
            Row.of(part, bench.site + ", against " + target.rival())
                .under(load)
                .number("Requests/s", Sample.median(own, this::perSecond))
                .number("The rival's", Sample.median(rival, this::perSecond));
        double ratio = Sample.ratio(own, rival);
        boolean judged = bench.site != Site.H2 && bench.site != Site.MYSQL;
        bench.results.save(
            judged ? row.ratioOfAtLeast(target.ratio(), ratio) : row.ratio(Row.RATIO, ratio));
      }
    }
  }

  private Callers.Call call(String name) {
    Way way = requireNonNull(ways.get(name));
    return number -> way.handle(freshRequests());
  }

  private List<Request> freshRequests() {
    return Request.from(next.getAndAdd(requestsPerCall), requestsPerCall);
  }

  private double perSecond(Sample sample) {
    return sample.perSecond() * requestsPerCall;
  }
}
