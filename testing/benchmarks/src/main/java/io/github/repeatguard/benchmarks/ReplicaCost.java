package io.github.repeatguard.benchmarks;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.testsupport.RedisSentinel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Compares a Redis primary and its replica with and without {@code WAIT}. */
final class ReplicaCost {
  private ReplicaCost() {}

  static void run(Bench bench) throws Exception {
    try (RedisSentinel redis = RedisSentinel.start()) {
      String url = redis.primary().server().url();
      RepeatGuard.Builder builder = RepeatGuard.builder().provider(bench.site.provider);
      try (RepeatGuard confirming = builder.url(url).build();
          RepeatGuard trusting = builder.url(url + "?replicas=0").build()) {
        for (Load load : List.of(Load.SERVLET, Load.ONE)) {
          bench.results.save(compare(bench.options, load, confirming, trusting));
        }
      }
    }
  }

  private static Row compare(
      Options options, Load load, RepeatGuard confirming, RepeatGuard trusting) throws Exception {
    List<Sample> with = new ArrayList<>();
    List<Sample> without = new ArrayList<>();
    try (Callers callers = load.callers()) {
      callers.runFor(options.warmUp().dividedBy(3), Calls.plain(confirming)).orThrow();
      Duration time = options.round();
      for (int round = 0; round < options.rounds(); round++) {
        with.add(callers.runFor(time, Calls.plain(confirming)).orThrow());
        without.add(callers.runFor(time, Calls.plain(trusting)).orThrow());
      }
    }
    double confirmed = Sample.median(with, Sample::perSecond);
    double unconfirmed = Sample.median(without, Sample::perSecond);
    return Row.of(Part.REPLICA, load.title)
        .number("Calls/s, confirmed", confirmed)
        .number("With replicas=0", unconfirmed)
        .ratio("Ratio", confirmed / unconfirmed);
  }
}
