package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Several ways to handle the same kind of request, which take turns in short rounds. */
final class Turns {
  /** The way that has no guard, and so is not expected to refuse a duplicate. */
  static final String UNGUARDED = "no guard";

  /** Does the work of each request that is no duplicate. */
  interface Way {
    void handle(List<Request> requests) throws Exception;
  }

  /** One way's speed must be {@code ratio} times that of the way named {@code rival}. */
  record Target(String rival, double ratio) {}

  private final Bench bench;
  private final Map<String, Way> ways = new LinkedHashMap<>();
  private final int requestsPerCall;
  private final Callable<Long> takeWorkDone;
  private final AtomicLong next = new AtomicLong(Request.freshSeries());

  /** {@code takeWorkDone} counts the requests whose work was done since it was last called. */
  Turns(Bench bench, int requestsPerCall, Callable<Long> takeWorkDone) {
    this.bench = bench;
    this.requestsPerCall = requestsPerCall;
    this.takeWorkDone = takeWorkDone;
  }

  void add(String name, Way way) {
    if (bench.options.wants(name)) {
      ways.put(name, way);
    }
  }

  /** Gives each way short turns, until the time is up. */
  void warmUp(Duration time) throws Exception {
    long end = System.nanoTime() + time.toNanos();
    try (Callers callers = Callers.platform(4)) {
      do {
        for (String name : ways.keySet()) {
          callers.runFor(time.dividedBy(30), call(name)).orThrow();
        }
        Gauges.awaitCompilers(time.dividedBy(10));
      } while (System.nanoTime() < end);
    }
    takeWorkDone.call();
  }

  /** Saves a row for each way. The one named {@code ours} is held to the targets. */
  void race(Part part, Load load, String ours, List<Target> targets) throws Exception {
    List<String> names = List.copyOf(ways.keySet());
    Map<String, List<Sample>> samples = new LinkedHashMap<>();
    names.forEach(name -> samples.put(name, new ArrayList<>()));
    try (Callers callers = load.callers()) {
      for (int round = 0; round < bench.options.rounds(); round++) {
        for (int i = 0; i < names.size(); i++) {
          // Each round starts with another way.
          String name = names.get((round + i) % names.size());
          requireNonNull(samples.get(name)).add(turn(name, callers));
        }
      }
    }
    check(samples);
    report(part, load, ours, targets, samples);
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
          runs == (way.getKey().equals(UNGUARDED) ? 2L : 1L) * requestsPerCall,
          "%s ran %d times for %d requests".formatted(way.getKey(), runs, requestsPerCall));
    }
  }

  private void report(
      Part part, Load load, String ours, List<Target> targets, Map<String, List<Sample>> samples)
      throws IOException {
    Map<String, Double> medians = new LinkedHashMap<>();
    samples.forEach((name, rounds) -> medians.put(name, Sample.median(rounds, this::perSecond)));
    for (Map.Entry<String, List<Sample>> way : samples.entrySet()) {
      double median = requireNonNull(medians.get(way.getKey()));
      DoubleSummaryStatistics range =
          way.getValue().stream().mapToDouble(this::perSecond).summaryStatistics();
      Row row =
          Row.of(part, "%s, %s: %s".formatted(bench.site, load.title, way.getKey()))
              .with("Requests/s", Units.number(median))
              .with("Rounds", Units.number(range.getMin()) + " to " + Units.number(range.getMax()));
      for (Target target : targets) {
        Double rival = medians.get(target.rival());
        if (rival != null) {
          String verdict =
              " (%s %sx)"
                  .formatted(
                      median >= rival * target.ratio() ? "met" : "missed",
                      Units.number(target.ratio()));
          row =
              row.with(
                  "Against " + target.rival(),
                  Units.ratio(median / rival) + (way.getKey().equals(ours) ? verdict : ""));
        }
      }
      bench.results.save(row);
    }
  }

  private Callers.Call call(String name) {
    Way way = requireNonNull(ways.get(name));
    return number -> way.handle(freshRequests());
  }

  private List<Request> freshRequests() {
    long first = next.getAndAdd(requestsPerCall);
    return LongStream.range(0, requestsPerCall).mapToObj(i -> Request.number(first + i)).toList();
  }

  private double perSecond(Sample sample) {
    return sample.perSecond() * requestsPerCall;
  }
}
