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
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Times each feature from one thread, in turns with a plain call. */
final class FeatureCost {
  /** In memory, a short window keeps a round's entries from filling the heap. */
  static final Duration MEMORY_WINDOW = Duration.ofMillis(10);

  private static final Logger GUARD_LOG = Logger.getLogger(RepeatGuard.class.getPackageName());

  private FeatureCost() {}

  static void run(Bench bench) throws Exception {
    boolean memory = bench.site == Site.MEMORY;
    try (InMemoryLockProvider store = new InMemoryLockProvider();
        Field field = memory ? null : bench.field()) {
      Supplier<RepeatGuard.Builder> builder =
          () ->
              memory
                  ? RepeatGuard.builder().provider(store).policy(p -> p.withWindow(MEMORY_WINDOW))
                  : bench.guard(bench.site.provider);
      LongAdder outcomes = new LongAdder();
      Listener counter =
          new Listener() {
            @Override
            public void onOutcome(Key key, Outcome<?> outcome) {
              outcomes.increment();
            }
          };
      Catalog catalog = new Catalog();
      try (RepeatGuard guard = builder.get().build();
          RepeatGuard listened = builder.get().listener(counter).build();
          Features features = new Features(guard, listened, bench.options.round());
          TransactionFeatures transactions = new TransactionFeatures(guard, builder.get());
          SpringFeatures spring = new SpringFeatures(bench)) {
        features.addTo(catalog);
        transactions.addTo(catalog);
        if (field instanceof SqlField database) {
          transactions.addJoinedTo(catalog, database.filledPool(1));
        }
        spring.addTo(catalog);
        catalog
            .features
            .keySet()
            .removeIf(name -> !name.equals(Features.PLAIN) && !bench.options.wants(name));
        // Each doubt would print a warning.
        GUARD_LOG.setLevel(Level.SEVERE);
        report(bench, measure(bench.options, catalog, field));
      }
    }
  }

  private static Map<String, List<Sample>> measure(
      Options options, Catalog catalog, @Nullable Field field) throws Exception {
    Map<String, List<Sample>> samples = new LinkedHashMap<>();
    try (Callers caller = Callers.platform(1)) {
      Compilers.Pass pass =
          number -> {
            for (Map.Entry<String, Catalog.Feature> feature : catalog.features.entrySet()) {
              Callers.Call call = feature.getValue().prepare();
              samples
                  .computeIfAbsent(feature.getKey(), name -> new ArrayList<>())
                  .add(caller.runFor(options.round().dividedBy(6), call).orThrow());
            }
            if (field != null) {
              field.clear(Contender.REPEATGUARD);
              // A database plans its statements again, which the first feature must not pay for.
              requireNonNull(catalog.features.get(Features.PLAIN)).prepare().make(0);
            }
          };
      Compilers.warmUp(options.warmUp().multipliedBy(2), pass);
      samples.clear();
      for (int round = 0; round < options.rounds(); round++) {
        pass.run(round);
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
              .time("Time", nanos)
              .ratio("Against a plain call", nanos / plain);
      boolean annotation = name.equals(Features.PROXY) || name.equals(SpringFeatures.ANNOTATION);
      bench.results.save(
          annotation && bench.site == Site.MEMORY ? row.target("under 5 µs", nanos < 5000) : row);
    }
  }

  private static double nanos(List<Sample> rounds) {
    return 1e9 / Sample.median(rounds, Sample::perSecond);
  }
}
