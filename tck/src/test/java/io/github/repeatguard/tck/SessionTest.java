package io.github.repeatguard.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.ToyStore.Request;
import io.github.repeatguard.tck.Verdict.Status;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

class SessionTest {
  private final AtomicInteger trials = new AtomicInteger();
  private ToyStore store;

  @BeforeEach
  void startStore() throws IOException {
    store = new ToyStore();
  }

  @AfterEach
  void stopStore() throws IOException {
    store.close();
  }

  @Test
  void anAbsentHookAbortsItsTestOrFailsItIfEveryRuleIsRequired() throws Exception {
    LockProviderTck bare =
        new LockProviderTck() {
          @Override
          protected LockProvider newProvider() {
            return new Toy().connectTo(store.address());
          }
        };
    List<Verdict> verdicts = Session.run(bare, Rule.select("3.3,3.6,5.1,5.2,5.3,G.5")).verdicts();
    assertThat(verdicts).isNotEmpty();
    for (Verdict verdict : verdicts) {
      assertThatThrownBy(() -> bare.announce(verdict)).isInstanceOf(TestAbortedException.class);
      assertThatThrownBy(() -> ToyTck.of(store, "").announce(verdict))
          .isInstanceOf(AssertionError.class)
          .hasMessageContainingAll("Rule " + verdict.check().rule().number, "needs the hook");
    }
  }

  @Test
  void aClientThatGoesAroundTheProxyIsNotChecked() throws Exception {
    ToyTck bypassing =
        new ToyTck(store, "") {
          @Override
          protected LockProvider newProviderVia(InetSocketAddress proxy) {
            return newProvider();
          }
        };
    assertThat(Session.run(bypassing, Rule.select("5.1,5.2,5.3")).verdicts())
        .isNotEmpty()
        .allMatch(verdict -> verdict.status() == Status.NOT_CHECKED)
        .allMatch(verdict -> verdict.detail().contains("goes around the proxy"));
  }

  @Test
  void aReplyCanBeLostAlthoughReadsWaitForAnOpenTransaction() throws Exception {
    Map<String, Object> rowLocks = new ConcurrentHashMap<>();
    class Locking extends Toy {
      @Override
      Entry exchange(Request request) {
        Entry live;
        synchronized (rowLocks.computeIfAbsent(request.key(), key -> new Object())) {
          live = super.exchange(request);
        }
        super.exchange(new Request(Op.READ, "commit", "", ToyStore.NONE, 0, 0));
        return live;
      }
    }
    ToyTck locking =
        new ToyTck(store, "") {
          @Override
          protected LockProvider newProvider() {
            return newProviderVia(store.address());
          }

          @Override
          protected LockProvider newProviderVia(InetSocketAddress proxy) {
            return new Locking().connectTo(proxy);
          }
        };
    assertThat(Session.run(locking, Set.of(Rule.LOST_REPLY)).verdicts())
        .extracting(Verdict::status)
        .containsOnly(Status.PASSED);
  }

  @Test
  void aCoarseStorePassesWithWiderBoundsThatTheReportShows() throws Exception {
    ToyTck coarse =
        new ToyTck(store, "RoundsTheTtlUpToSeconds") {
          @Override
          protected Duration expirySlack() {
            return Duration.ofSeconds(1);
          }

          @Override
          protected Duration purgeTime() {
            return Duration.ofMinutes(5);
          }
        };
    assertThat(Session.run(coarse, Set.of(Rule.ANY_TTL)).toString())
        .contains("3.4  passed", "expiry slack is 1000 ms", "purge time is 300000 ms");
  }

  @Test
  void aMissedObservationIsTriedAgainWithMoreTime() throws Exception {
    Verdict verdict =
        judge(
            t -> {
              if (t.stretch(500).toMillis() < 3000) {
                throw Inconclusive.missed("it was late");
              }
            });
    assertThat(verdict.status()).isEqualTo(Status.PASSED);
    assertThat(verdict.detail()).isEqualTo("it took 3 trials, because it was late");
  }

  @Test
  void whatIsNeverObservedDoesNotPass() throws Exception {
    assertThat(alwaysThrowing(Inconclusive.missed("late"))).isEqualTo(Status.NOT_CHECKED);
    assertThat(alwaysThrowing(Inconclusive.suspect("slow"))).isEqualTo(Status.FAILED);
  }

  @Test
  void aViolationOrAPromptStoreFailureGetsNoSecondTrial() throws Exception {
    assertThat(alwaysThrowing(new Violation("wrong"))).isEqualTo(Status.FAILED);
    assertThat(alwaysThrowing(new StoreException("deadlock"))).isEqualTo(Status.FAILED);
    assertThat(trials).hasValue(2);
  }

  private Status alwaysThrowing(RuntimeException thrown) throws Exception {
    return judge(
            t -> {
              trials.incrementAndGet();
              throw thrown;
            })
        .status();
  }

  private Verdict judge(Check.Body body) throws Exception {
    Check check = new Check(Rule.FREE_KEY, "a case", Check.Pace.EARLY, body);
    return Session.run(ToyTck.of(store, ""), List.of(check)).verdicts().get(0);
  }
}
