package io.github.repeatguard.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class HeatTest {
  private static final Duration BRIEFLY = Duration.ofMillis(20);
  private static final Contender.Guard OPEN_DOOR = (request, action) -> action.run();

  private final Set<Request> taken = ConcurrentHashMap.newKeySet();
  private final Contender.Guard mutex =
      (request, action) -> {
        if (taken.add(request)) {
          action.run();
          taken.remove(request);
        }
      };

  @Test
  void repeatGuardPassesInAStorm() throws Exception {
    try (RepeatGuard guard = RepeatGuard.inMemory()) {
      RepeatGuard patient = guard.with(policy -> policy.withWindow(Duration.ofHours(1)));
      Heat heat = run(Contender.ours("memory", patient).pools().get(0).guard(), true, 50);

      assertThat(heat.fault()).isEmpty();
      assertThat(heat.reruns()).isZero();
      assertThat(heat.sample().errors()).isZero();
    }
  }

  @Test
  void aContenderThatLetsDuplicatesThroughIsCaughtInAStorm() throws Exception {
    assertThat(run(OPEN_DOOR, true, 50).fault()).isPresent();
  }

  @Test
  void aContenderThatLetsDuplicatesThroughIsCaughtEvenOnFreshKeys() throws Exception {
    assertThat(run(OPEN_DOOR, false, 1).fault()).contains("a key ran twice at a time");
  }

  @Test
  void aMutexPassesOnlyIfItClaimsNoWindow() throws Exception {
    assertThat(run(mutex, false, 50).fault()).isEmpty();
    assertThat(run(mutex, true, 1).fault()).contains("a key ran again within its window");
  }

  @Test
  void aContenderThatRefusesEverythingIsCaught() throws Exception {
    assertThat(run((request, action) -> {}, true, 1).fault()).contains("a key never ran");
  }

  @Test
  void callsThatThrowAreNotThroughput() throws Exception {
    try (Callers callers = Callers.platform(4)) {
      Sample sample = callers.runFor(BRIEFLY, n -> Calls.check(n == 0, "down"));

      assertThat(sample.calls()).isOne();
      assertThat(sample.errors()).isGreaterThanOrEqualTo(3);
      assertThatThrownBy(sample::orThrow).hasMessageContaining("down");
    }
  }

  @Test
  void aRoundLastsUntilItsSlowestCallReturns() throws Exception {
    try (Callers callers = Callers.platform(1)) {
      Sample sample = callers.runFor(Duration.ofMillis(1), n -> Thread.sleep(50));

      assertThat(sample.perSecond()).isLessThanOrEqualTo(20);
      assertThat(sample.p99Nanos()).isGreaterThanOrEqualTo(50_000_000);
    }
  }

  private static Heat run(Contender.Guard guard, boolean hasWindow, int copies) throws Exception {
    try (Callers callers = Callers.platform(4)) {
      return Heat.run(guard, hasWindow, callers, copies, BRIEFLY);
    }
  }
}
