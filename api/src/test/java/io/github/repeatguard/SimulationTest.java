package io.github.repeatguard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
  /**
   * {@code -Dsimulation.seed=N} replays one schedule, and {@code -Dsimulation.count=N} runs more.
   */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void thePromiseHoldsOnEverySchedule(boolean async) {
    Long only = Long.getLong("simulation.seed");
    long first = only == null ? 0 : only;
    long count = only == null ? Long.getLong("simulation.count", 3000) : 1;
    Map<String, Integer> seen = new TreeMap<>();
    for (long seed = first; seed < first + count; seed++) {
      try {
        new Schedule(seed, async, seen).play();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "Failed with -Dsimulation.seed=" + seed + ": " + e.getMessage(), e);
      }
    }
    System.out.println(count + " schedules saw " + seen);
    if (only == null) {
      assertThat(seen.containsKey("asynchronous claim")).isEqualTo(async);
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
