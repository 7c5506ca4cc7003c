package io.github.repeatguard.benchmarks;

import io.github.repeatguard.Policy;
import java.time.Duration;

/** The conditions of a race. */
enum Variant {
  WINDOW("window"),
  NO_WINDOW("no-window"),
  DELAY("1ms");

  private final String label;

  Variant(String label) {
    this.label = label;
  }

  boolean hasWindow() {
    return this != NO_WINDOW;
  }

  Duration window() {
    return hasWindow() ? Policy.defaults().contentWindow() : Duration.ZERO;
  }

  @Override
  public String toString() {
    return label;
  }
}
