package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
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
  void repeatGuardPassesInAStormWithBlockingAndAsynchronousCalls() throws Exception {
    try (RepeatGuard guard = RepeatGuard.inMemory()) {
      RepeatGuard patient = guard.with(policy -> policy.withWindow(Duration.ofHours(1)));
      for (Contender.Pool pool : Contender.ours("memory", patient).pools()) {
        Heat heat = run(pool.guard(), true, 50);

        assertThat(heat.fault()).as(pool.name()).isEmpty();
        assertThat(heat.sample().errors()).as(pool.name()).isZero();
      }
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

  @Test
  void anAsynchronousContenderThatLetsDuplicatesThroughIsCaught() throws Exception {
    Contender.AsyncGuard openDoor = (request, action) -> action.get();

    assertThat(run(openDoor, false, 1).fault()).contains("a key ran twice at a time");
  }

  @Test
  void asynchronousCallsAreAllInFlightAtOnceAndTheirFailuresAreNotThroughput() throws Exception {
    BlockingQueue<CompletableFuture<Boolean>> inFlight = new LinkedBlockingQueue<>();
    try (Callers callers = Callers.platform(1000)) {
      FutureTask<Sample> round =
          new FutureTask<>(
              () ->
                  callers.startFor(
                      Duration.ofNanos(1),
                      n -> {
                        CompletableFuture<Boolean> call = new CompletableFuture<>();
                        inFlight.add(call);
                        return call;
                      }));
      new Thread(round).start();
      List<CompletableFuture<Boolean>> calls = new ArrayList<>();
      while (calls.size() < 1000) {
        calls.add(requireNonNull(inFlight.poll(1, TimeUnit.MINUTES)));
      }
      calls.get(0).completeExceptionally(new IllegalStateException("down"));
      calls.forEach(call -> call.complete(true));

      assertThat(round.get().calls()).isEqualTo(999);
      assertThat(round.get().errors()).isOne();
    }
  }

  private static Heat run(Contender.Guard guard, boolean hasWindow, int copies) throws Exception {
    try (Callers callers = Callers.platform(4)) {
      return Heat.run(guard, hasWindow, callers, copies, BRIEFLY);
    }
  }
}
