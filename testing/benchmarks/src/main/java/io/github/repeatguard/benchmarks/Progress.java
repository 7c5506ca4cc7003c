package io.github.repeatguard.benchmarks;

import java.lang.management.ManagementFactory;

/** The lines that show what is going on. */
final class Progress {
  private static final long START =
      Long.getLong("benchmark.start", ManagementFactory.getRuntimeMXBean().getStartTime());

  private Progress() {}

  /** Returns the JVM option that makes a child count from the same moment. */
  static String jvmOption() {
    return "-Dbenchmark.start=" + START;
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation is no dependency of this module
  static void say(String format, Object... arguments) {
    long seconds = (System.currentTimeMillis() - START) / 1000;
    System.out.printf("%2d:%02d %s%n", seconds / 60, seconds % 60, format.formatted(arguments));
  }
}
