package io.github.repeatguard.tck;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.ToyStore.Request;
import io.github.repeatguard.tck.Verdict.Status;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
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
    ToyTck locking = ToyTck.of(store, address -> new Locking().connectTo(address));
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
  void aViolationGetsNoSecondTrial() throws Exception {
    assertThat(alwaysThrowing(new Violation("wrong"))).isEqualTo(Status.FAILED);
    assertThat(trials).hasValue(1);
  }

  @Test
  void aWrongAnswerFailsATrialThatWasOtherwiseInconclusive() throws Exception {
    Verdict verdict =
        judge(
            t -> {
              if (trials.incrementAndGet() == 1) {
                String key = t.key();
                t.a.hold(key);
                ((Toy) t.a.provider()).send(Op.DELETE, key);
                t.a.read(key);
                throw Inconclusive.missed("it was late");
              }
            });
    assertThat(verdict.status()).isEqualTo(Status.FAILED);
    assertThat(verdict.detail()).contains("no order of the 2 calls");
  }

  @Test
  void sendingAgainAfterALostReplyIsNoWrongAnswerInAnInconclusiveTrial() throws Exception {
    Check movedOn = Check.of(Set.of(Rule.LOST_REPLY)).get(2);
    Check.Body thenLate =
        t -> {
          movedOn.body().run(t);
          if (trials.incrementAndGet() == 1) {
            throw Inconclusive.missed("it was late");
          }
        };
    Report report =
        Session.run(
            ToyTck.of(store, address -> new Resending().connectTo(address)),
            List.of(new Check(movedOn.rule(), movedOn.title(), Check.Pace.EARLY, thenLate)));
    assertThat(movedOn.title()).isEqualTo("the key has moved on");
    assertThat(report.failures(true)).as("%s", report).isZero();
  }

  @Test
  void aPromptFailureCountsEvenIfAGuardHidesIt() throws Exception {
    Verdict verdict =
        judge(
            t -> {
              LockProvider failing = failingAfter(Duration.ZERO);
              RepeatGuard guard =
                  t.guard(t.client("a client", failing))
                      .with(policy -> policy.withRunOnStoreFailure(true));
              assertThat(guard.tryRun(Key.id("pay", 1), () -> 0).ran()).isTrue();
            });
    assertThat(verdict.status()).isEqualTo(Status.FAILED);
    assertThat(verdict.detail()).contains("although the store was up and prompt");
  }

  @Test
  void aSlowCallExcusesItsOwnFailureAndNotAnotherClients() throws Exception {
    LockProvider slow = failingAfter(Duration.ofMillis(1100));
    Check.Body timesOutOnce =
        t -> (trials.incrementAndGet() == 1 ? t.client("a slow one", slow) : t.a).read(t.key());
    assertThat(judge(timesOutOnce).status()).isEqualTo(Status.PASSED);

    Verdict verdict =
        judge(
            t ->
                t.together(
                    2,
                    i ->
                        t.client("no. " + i, i == 0 ? slow : failingAfter(Duration.ZERO))
                            .read(t.key())));
    assertThat(verdict.detail()).startsWith("read() by no. 1 gave");
  }

  @Test
  void aHangIsReportedWithItsOwnStack() throws Exception {
    Verdict verdict =
        judge(t -> t.together(2, i -> t.watchdog.watch("a call", Duration.ZERO, this::hang)));
    assertThat(verdict.detail()).contains("a call had not returned", "SessionTest.hang(");
    assertThat(verdict.cause().getStackTrace()).anyMatch(at -> at.getMethodName().equals("hang"));
  }

  @Test
  void aProviderThatCannotBeCreatedInAnOutageIsToldSo() throws Exception {
    List<Check> downAtStart =
        OutageChecks.all().stream().filter(check -> check.title().endsWith("start")).toList();
    assertThat(Session.run(ToyTck.of(store, "ConnectsWhenItIsCreated"), downAtStart).toString())
        .contains("a store that is down may fail calls, but creating a provider threw")
        .doesNotContain("healthy");
  }

  @Test
  void aProviderThatCannotJoinIsReportedAsSuchAndOneWithNoHookIsNotChecked() throws Exception {
    Set<Rule> joining = Rule.select("6,G.15");
    Report plain = Session.run(ToyTck.of(store, address -> new Toy().connectTo(address)), joining);
    assertThat(plain.verdicts()).extracting(Verdict::status).containsOnly(Status.NOT_OFFERED);
    assertThat(plain.toString()).contains("6.1  not offered", "is no JoinableLockProvider");

    ToyTck noHook =
        new ToyTck(store, "") {
          @Override
          protected Optional<Connection> newConnection() {
            return Optional.empty();
          }
        };
    assertThat(Session.run(noHook, joining).verdicts()).allMatch(verdict -> verdict.fails(true));
  }

  @Test
  void aCommitThatFailsToSerializeIsTriedAgainOnlyAboveReadCommittedAndNotForEver()
      throws Exception {
    assertThat(withFailingCommits(number -> number == 3).detail()).startsWith("it took 2 trials");
    assertThat(withFailingCommits(number -> number % 3 == 0).status()).isEqualTo(Status.FAILED);
    assertThat(withFailingCommits(number -> number == 1).status()).isEqualTo(Status.FAILED);
  }

  /** Each trial of rule 6.3 opens three connections, from READ COMMITTED up. */
  private Verdict withFailingCommits(IntPredicate ofConnection) throws Exception {
    AtomicInteger opened = new AtomicInteger();
    ToyTck failing =
        new ToyTck(store, "") {
          @Override
          protected Optional<Connection> newConnection() {
            Connection db = ToyTransaction.connect(store);
            ToyTransaction.of(db).failsToSerialize = ofConnection.test(opened.incrementAndGet());
            return Optional.of(db);
          }
        };
    return Session.run(failing, Rule.select("6.3")).verdicts().get(0);
  }

  private boolean hang() throws InterruptedException {
    new CountDownLatch(1).await();
    return true;
  }

  private static LockProvider failingAfter(Duration wait) {
    return new Toy() {
      @Override
      Entry exchange(Request request) {
        for (long end = Time.after(wait); Time.now() < end; ) {
          LockSupport.parkNanos(end - Time.now());
        }
        throw new StoreException("Failed");
      }
    };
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

  private static final class Resending extends Toy {
    @Override
    Entry exchange(Request request) {
      try {
        return super.exchange(request);
      } catch (StoreException lost) {
        idle.forEach(Trial::closeQuietly);
        idle.clear();
        return super.exchange(request);
      }
    }
  }
}
