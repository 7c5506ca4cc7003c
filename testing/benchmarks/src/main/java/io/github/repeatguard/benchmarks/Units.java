package io.github.repeatguard.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Figures as text, to three significant digits. */
final class Units {
  private Units() {}

  static String number(double value) {
    if (!Double.isFinite(value)) {
      return "n/a";
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
    return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
  }

  /** Rounds down, so that a missed target never reads as met. */
  static String ratio(double value) {
    return String.format(Locale.ROOT, "%.2fx", Math.floor(value * 100 + 1e-9) / 100);
  }

  static String time(double nanos) {
    return scaled(nanos, 1000, "ns", "µs", "ms", "s");
  }

  static String bytes(double bytes) {
    return scaled(bytes, 1024, "B", "KiB", "MiB", "GiB");
  }

  private static String scaled(double value, int step, String... units) {
    int unit = 0;
    double scaled = value;
    while (Math.abs(scaled) >= step && unit < units.length - 1) {
      scaled /= step;
      unit++;
    }
    return number(scaled) + " " + units[unit];
  }
}
