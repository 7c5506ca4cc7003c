package io.github.repeatguard.benchmarks;

import java.util.Collection;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one round measured.
 *
 * @param calls those that returned, which are all that count
 * @param errors those that threw, of which {@code firstError} is one
 */
record Sample(
    long calls,
    long nanos,
    long p99Nanos,
    long cpuNanos,
    long errors,
    @Nullable Throwable firstError) {
  double perSecond() {
    return calls * 1e9 / nanos;
  }

  double cpuNanosPerCall() {
    return (double) cpuNanos / Math.max(1, calls);
  }

  Sample orThrow() {
    if (firstError != null) {
      throw new IllegalStateException(errors + " calls failed: " + firstError, firstError);
    }
    return this;
  }

  /** Compares each round with the rival's next to it, since the machine's speed drifts. */
  static double ratio(List<Sample> own, List<Sample> rival) {
    List<Integer> rounds = IntStream.range(0, own.size()).boxed().toList();
    return median(rounds, i -> own.get(i).perSecond() / rival.get(i).perSecond());
  }

  static <T> double median(Collection<T> rounds, ToDoubleFunction<T> figure) {
    double[] sorted = rounds.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
