package io.github.repeatguard.benchmarks;

import io.github.repeatguard.benchmarks.KeyBenchmark.Input;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs {@link KeyBenchmark}, with a new JVM for each input and method. */
final class KeyCost {
  /** Time counts as linear while a unit of a large input costs at most this many of a small one. */
  private static final double LINEAR = 2;

  private KeyCost() {}

  static void run(Bench bench) throws Exception {
    Map<Input, Double> times = new EnumMap<>(Input.class);
    for (Input input : Input.values()) {
      if (!bench.options.wants(input.title)) {
        continue;
      }
      double key = nanos(bench.options, "key", input);
      times.put(input, key);
      Row row = Row.of(Part.KEYS, input.title).time("Key.of", key);
      double lead = 0;
      if (input == Input.ORDER || input == Input.GRAPH_1_MB || input == Input.MAP_1000) {
        double recipe = nanos(bench.options, "recipe", input);
        lead = recipe / key;
        row = row.time("Jackson, then MD5", recipe).ratio("Ratio", lead);
      }
      bench.results.save(
          switch (input) {
            case THREE_STRINGS -> row.target("under 1 µs", key < 1000);
            case ORDER -> row.target("2x", lead >= 2);
            case GRAPH_10_MB -> linear(row, key / 10, times.get(Input.GRAPH_1_MB));
            case MAP_100000 -> linear(row, key / 100, times.get(Input.MAP_1000));
            case GRAPH_1_MB, MAP_1000 -> row;
          });
    }
  }

  private static Row linear(Row row, double scaledDown, @Nullable Double small) {
    return small == null
        ? row
        : row.target("linear: at most 2x the time for each byte", scaledDown <= LINEAR * small)
            .ratio("Time for each byte, against the smaller", scaledDown / small);
  }

  private static double nanos(Options options, String method, Input input) throws Exception {
    return new Runner(
            new OptionsBuilder()
                .include(KeyBenchmark.class.getName() + "." + method + "$")
                .param("input", input.name())
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(4)
                .warmupTime(TimeValue.milliseconds(options.warmUp().toMillis() / 16))
                .measurementIterations(options.rounds())
                .measurementTime(TimeValue.milliseconds(options.round().toMillis() * 2 / 3))
                .shouldFailOnError(true)
                .verbosity(options.verbose ? VerboseMode.NORMAL : VerboseMode.SILENT)
                .build())
        .runSingle()
        .getPrimaryResult()
        .getStatistics()
        .getPercentile(50);
  }
}
