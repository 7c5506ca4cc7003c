package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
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
  record Target(String rival, double ratio) {
    String verdict(double measured) {
      return (measured >= ratio ? "met " : "missed ") + Units.number(ratio) + "x";
    }
  }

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
    try (Callers callers = Callers.platform(4)) {
      warmUp(callers, time);
    }
  }

  private void warmUp(Callers callers, Duration time) throws Exception {
    long end = System.nanoTime() + time.toNanos();
    do {
      for (String name : ways.keySet()) {
        callers.runFor(time.dividedBy(30), call(name)).orThrow();
      }
      Gauges.awaitCompilers(time.dividedBy(5));
    } while (System.nanoTime() < end);
    takeWorkDone.call();
  }

  /** Saves a row for each way. The one named {@code ours} is held to the targets. */
  void race(Part part, Load load, String ours, List<Target> targets) throws Exception {
    List<String> names = List.copyOf(ways.keySet());
    Map<String, List<Sample>> samples = new LinkedHashMap<>();
    names.forEach(name -> samples.put(name, new ArrayList<>()));
    try (Callers callers = load.callers()) {
      // Another number of threads takes other paths, which the compilers have yet to see.
      warmUp(callers, bench.options.warmUp().dividedBy(4));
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
          runs == (way.getKey().endsWith(UNGUARDED) ? 2L : 1L) * requestsPerCall,
          "%s ran %d times for %d requests".formatted(way.getKey(), runs, requestsPerCall));
    }
  }

  private void report(
      Part part, Load load, String ours, List<Target> targets, Map<String, List<Sample>> samples)
      throws IOException {
    for (Map.Entry<String, List<Sample>> way : samples.entrySet()) {
      List<Double> speeds = way.getValue().stream().map(this::perSecond).toList();
      Row row =
          Row.of(part, "%s, %s: %s".formatted(bench.site, load.title, way.getKey()))
              .with("Requests/s", medianAndRange(speeds, Units::number));
      for (Target target : targets) {
        List<Sample> rival = samples.get(target.rival());
        if (rival != null && !way.getKey().equals(target.rival())) {
          // The machine's speed drifts, so each round is compared with the rival's next to it.
          List<Double> ratios =
              IntStream.range(0, speeds.size())
                  .mapToObj(round -> speeds.get(round) / perSecond(rival.get(round)))
                  .toList();
          String verdict = way.getKey().equals(ours) ? ", " + target.verdict(median(ratios)) : "";
          row =
              row.with("Against " + target.rival(), medianAndRange(ratios, Units::ratio) + verdict);
        }
      }
      bench.results.save(row);
    }
  }

  private static String medianAndRange(List<Double> rounds, DoubleFunction<String> unit) {
    return "%s (%s to %s)"
        .formatted(
            unit.apply(median(rounds)),
            unit.apply(Collections.min(rounds)),
            unit.apply(Collections.max(rounds)));
  }

  private static double median(List<Double> rounds) {
    return Sample.median(rounds, Double::doubleValue);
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
