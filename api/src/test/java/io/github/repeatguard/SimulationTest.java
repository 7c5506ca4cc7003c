package io.github.repeatguard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Dsimulation.seed=N} replays one schedule, and {@code -Dsimulation.count=N} runs more. */
class SimulationTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void thePromiseHoldsOnEverySchedule(boolean async) {
    List<String> events =
        new ArrayList<>(
            List.of(
                "confirmed",
                "unconfirmed",
                "Replayed",
                "InProgress",
                "Mismatch",
                "StoreException",
                "fenced",
                "not fenced"));
    if (async) {
      events.add("asynchronous claim");
    }
    play(3000, events, (seed, seen) -> new Schedule(seed, async, seen).play());
  }

  @ParameterizedTest
  @EnumSource(PaymentSchedule.Style.class)
  void noPaymentIsMadeTwiceOrCalledDoneWithoutBeingMade(PaymentSchedule.Style style) {
    List<String> events =
        new ArrayList<>(
            List.of("Ran", "Replayed", "AlreadyDone", "InDoubt", "InProgress", "batch"));
    events.addAll(
        style == PaymentSchedule.Style.AT_MOST_ONCE
            ? List.of("recovered", "recovered nothing")
            : List.of("COMMITTED", "ROLLED_BACK", "UNKNOWN"));
    play(500, events, (seed, seen) -> new PaymentSchedule(seed, style, seen).play());
  }

  private static void play(
      int usualCount, List<String> events, BiConsumer<Long, Map<String, Integer>> schedule) {
    Long only = Long.getLong("simulation.seed");
    long first = only == null ? 0 : only;
    long count = only == null ? Long.getLong("simulation.count", usualCount) : 1;
    Map<String, Integer> seen = new TreeMap<>();
    for (long seed = first; seed < first + count; seed++) {
      try {
        schedule.accept(seed, seen);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "Failed with -Dsimulation.seed=" + seed + ": " + e.getMessage(), e);
      }
    }
    System.out.println(count + " schedules saw " + seen);
    if (only == null) {
      assertThat(seen.keySet()).containsAll(events);
    }
  }
}
