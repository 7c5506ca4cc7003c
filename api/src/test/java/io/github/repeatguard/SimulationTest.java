package io.github.repeatguard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SimulationTest {
  /**
   * {@code -Dsimulation.seed=N} replays one schedule, and {@code -Dsimulation.count=N} runs more.
   */
  @Test
  void thePromiseHoldsOnEverySchedule() {
    Long only = Long.getLong("simulation.seed");
    long first = only == null ? 0 : only;
    long count = only == null ? Long.getLong("simulation.count", 3000) : 1;
    Map<String, Integer> seen = new TreeMap<>();
    for (long seed = first; seed < first + count; seed++) {
      try {
        new Schedule(seed, seen).play();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "Failed with -Dsimulation.seed=" + seed + ": " + e.getMessage(), e);
      }
    }
    System.out.println(count + " schedules saw " + seen);
    if (only == null) {
      assertThat(seen)
          .containsKeys(
              "confirmed",
              "unconfirmed",
              "Replayed",
              "InProgress",
              "Mismatch",
              "StoreException",
              "fenced",
              "not fenced");
    }
  }
}
