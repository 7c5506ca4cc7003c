package io.github.repeatguard.benchmarks;

import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** One cell of a {@link Row}: a value in a unit, or else text. */
record Figure(Unit unit, double value, String text) {
  enum Unit {
    TEXT,
    NUMBER,
    RATIO,
    NANOS,
    BYTES
  }

  /** Returns the median and range of what several runs measured, or each different text. */
  static String summary(List<Figure> runs) {
    Figure first = runs.get(0);
    if (first.unit == Unit.TEXT) {
      return runs.stream().map(Figure::text).distinct().collect(Collectors.joining("; "));
    }
    List<Double> values = runs.stream().map(Figure::value).toList();
    String median = first.format(Sample.median(runs, Figure::value));
    return runs.size() == 1
        ? median
        : "%s (%s to %s)"
            .formatted(
                median,
                first.format(Collections.min(values)),
                first.format(Collections.max(values)));
  }

  private String format(double amount) {
    return switch (unit) {
      case TEXT -> text;
      case NUMBER -> Units.number(amount);
      case RATIO -> Units.ratio(amount);
      case NANOS -> Units.time(amount);
      case BYTES -> Units.bytes(amount);
    };
  }

  @Override
  public String toString() {
    return format(value);
  }
}
