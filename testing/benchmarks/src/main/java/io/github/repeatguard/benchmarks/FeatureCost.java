package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Key;
import io.github.repeatguard.Listener;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.InMemoryLockProvider;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Times each of the {@link Features} from one thread, in turns with a plain call. */
final class FeatureCost {
  private FeatureCost() {}

  static void run(Bench bench) throws Exception {
    boolean memory = bench.site == Site.MEMORY;
    try (InMemoryLockProvider store = new InMemoryLockProvider();
        Field field = memory ? null : bench.field()) {
      // In memory, a short window keeps a round's entries from filling the heap.
      Supplier<RepeatGuard.Builder> builder =
          () ->
              memory
                  ? RepeatGuard.builder()
                      .provider(store)
                      .policy(p -> p.withWindow(Duration.ofMillis(10)))
                  : bench.guard(bench.site.provider);
      LongAdder outcomes = new LongAdder();
      Listener counter =
          new Listener() {
            @Override
            public void onOutcome(Key key, Outcome<?> outcome) {
              outcomes.increment();
            }
          };
      try (RepeatGuard guard = builder.get().build();
          RepeatGuard listened = builder.get().listener(counter).build();
          Features features = new Features(guard, listened, bench.options.round())) {
        Map<String, Features.Feature> chosen = new LinkedHashMap<>(features.all());
        chosen
            .keySet()
            .removeIf(name -> !name.equals(Features.PLAIN) && !bench.options.wants(name));
        report(bench, measure(bench.options, chosen, field));
      }
    }
  }

  private static Map<String, List<Sample>> measure(
      Options options, Map<String, Features.Feature> features, @Nullable Field field)
      throws Exception {
    Map<String, List<Sample>> samples = new LinkedHashMap<>();
    int warmUps = options.quick ? 1 : 3;
    try (Callers caller = Callers.platform(1)) {
      for (int round = -warmUps; round < options.rounds(); round++) {
        Progress.say("%s", round < 0 ? "warming up" : "round " + (round + 1));
        Duration time = round < 0 ? options.warmUp().dividedBy(50) : options.round().dividedBy(5);
        for (Map.Entry<String, Features.Feature> feature : features.entrySet()) {
          Sample sample = caller.runFor(time, feature.getValue().prepare()).orThrow();
          if (field != null) {
            field.clear(Contender.REPEATGUARD);
          }
          if (round < 0) {
            Gauges.awaitCompilers(time);
          } else {
            samples.computeIfAbsent(feature.getKey(), name -> new ArrayList<>()).add(sample);
          }
        }
      }
    }
    return samples;
  }

  private static void report(Bench bench, Map<String, List<Sample>> samples) throws IOException {
    double plain = nanos(requireNonNull(samples.get(Features.PLAIN)));
    for (Map.Entry<String, List<Sample>> feature : samples.entrySet()) {
      String name = feature.getKey();
      double nanos = nanos(feature.getValue());
      Row row =
          Row.of(Part.FEATURES, bench.site + ": " + name)
              .with("Time", Units.time(nanos))
              .with("Against a plain call", Units.ratio(nanos / plain));
      boolean annotation = name.equals(Features.PROXY) || name.equals(Features.SPRING);
      bench.results.save(
          annotation && bench.site == Site.MEMORY ? row.target("under 5 µs", nanos < 5000) : row);
    }
  }

  private static double nanos(List<Sample> rounds) {
    return 1e9 / Sample.median(rounds, Sample::perSecond);
  }
}
