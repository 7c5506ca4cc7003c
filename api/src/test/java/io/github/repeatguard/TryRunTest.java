package io.github.repeatguard;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Mismatch;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TryRunTest extends TwoNodes {
  @Test
  void aRepeatIsRefusedForTheWindowAndNoLonger() {
    RepeatGuard guard = a.with(p -> p.withWindow(ofMillis(1500)));
    assertThat(run(guard)).isEqualTo(new Ran<>(1, true));
    world.sleep(ofMillis(50));
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
    world.sleep(ofMillis(1449));
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
    world.sleep(MOMENT);
    assertThat(run(b)).isEqualTo(new Ran<>(2, true));
  }

  @Test
  void aContentKeyLastsFiveSecondsAndAnIdKeyADay() {
    run(a);
    a.tryRun(Key.id("pay", 7).scopedBy("ann"), () -> {});
    assertThat(linkA.calls)
        .extracting(Link.Call::ttl)
        .containsExactly(LEASE, ofSeconds(5), LEASE, ofHours(24));
  }

  @Test
  void withNoWindowItIsAMutex() {
    assertThat(run(a.with(p -> p.withWindow(Duration.ZERO)))).isEqualTo(new Ran<>(1, true));
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void aRefusedRepeatLeavesTheFirstEntry() {
    Claim<Void> first = claim(a);
    assertThat(run(b)).isEqualTo(new InProgress<>());
    assertThat(run(b)).isEqualTo(new InProgress<>());
    assertThat(first.complete().confirmed()).isTrue();
    assertThat(runs).hasValue(0);
  }

  @Test
  void thereIsNoReentryButAnotherKeyRuns() {
    Outcome<List<Outcome<?>>> outer =
        a.tryRun(KEY, () -> List.of(run(a), a.tryRun(Key.of("other"), () -> "inner")));
    assertThat(outer.orElseThrow()).containsExactly(new InProgress<>(), new Ran<>("inner", true));
  }

  @Test
  void aCheckedExceptionComesBackAsItIsAndFreesTheKey() {
    IOException failure = new IOException();
    assertThatThrownBy(() -> a.tryRun(KEY, throwing(failure))).isSameAs(failure);
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void anErrorFreesTheKeyToo() {
    VoidAction<RuntimeException> action =
        () -> {
          throw new StackOverflowError();
        };
    assertThatThrownBy(() -> a.tryRun(KEY, action)).isInstanceOf(StackOverflowError.class);
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void theKeyThatWasTakenIsSettledAlthoughTheActionChangesItsArgument() {
    List<String> cart = new ArrayList<>(List.of("tea"));
    KeyStrategy<List<String>> keys = KeyStrategy.content("checkout");
    a.tryRun(keys, cart, () -> cart.clear());
    assertThat(b.tryRun(keys, List.of("tea"), () -> 1)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aStoreThatIsDownRunsNothing() {
    linkA.fate = call -> Fate.REFUSED;
    assertThatThrownBy(() -> run(a)).isInstanceOf(StoreException.class);
    assertThatThrownBy(a::ping).isInstanceOf(StoreException.class);
    assertThat(runs).hasValue(0);
  }

  @Test
  void aDuplicateNeedsNoStoreWhileThisJvmHoldsTheLease() {
    claim(a);
    linkA.fate = call -> Fate.REFUSED;
    assertThat(run(a)).isEqualTo(new InProgress<>());
    assertThat(linkA.calls).hasSize(1);
    world.sleep(LEASE);
    assertThatThrownBy(() -> run(a)).isInstanceOf(StoreException.class);
  }

  @Test
  void anAcquireWhoseReplyIsLostDoesNotBlockTheKey() {
    linkA.next("acquire", Fate.LOST_REPLY);
    assertThatThrownBy(() -> run(a)).isInstanceOf(StoreException.class);
    world.sleep(MOMENT);
    assertThat(run(b)).isEqualTo(new Ran<>(1, true));
  }

  @Test
  void aFailedCompletionStillGivesTheResultAndIsRetried() {
    linkA.next("replace", Fate.REFUSED, Fate.REFUSED, Fate.LOST_REPLY);
    assertThat(run(a)).isEqualTo(new Ran<>(1, false));
    world.sleep(ofSeconds(1));
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aFailedReleaseNeverHidesTheExceptionAndIsRetried() {
    linkA.next("release", Fate.REFUSED, Fate.REFUSED);
    IOException failure = new IOException();
    assertThatThrownBy(() -> a.tryRun(KEY, throwing(failure))).isSameAs(failure);
    world.sleep(ofSeconds(1));
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void retriesEndWhenTheyNoLongerMatter() {
    a.tryRun(KEY, () -> linkA.fate = call -> Fate.REFUSED);
    assertThatThrownBy(() -> run(a)).isInstanceOf(StoreException.class);
    world.sleep(LEASE.plusSeconds(1));
    linkA.calls.clear();
    world.sleep(ofHours(1));
    assertThat(linkA.calls).isEmpty();
  }

  @Test
  void cleanUpWorksOnAnInterruptedThreadAndKeepsTheFlag() {
    Outcome<Void> outcome = a.tryRun(KEY, () -> Thread.currentThread().interrupt());
    assertThat(Thread.interrupted()).isTrue();
    assertThat(outcome).isEqualTo(new Ran<>(null, true));
  }

  @Test
  void aFailureThatIsKeptCountsAsDone() {
    RepeatGuard guard = a.with(p -> p.withKeepOnFailure(IOException.class::isInstance));
    assertThatThrownBy(() -> guard.tryRun(KEY, throwing(new IllegalStateException())));
    assertThatThrownBy(() -> guard.tryRun(KEY, throwing(new IOException())))
        .isInstanceOf(IOException.class);
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aKeepPredicateThatThrowsHidesNothingAndRisksNoSecondRun() {
    RepeatGuard guard = a.with(p -> p.withKeepOnFailure(e -> e.getMessage().isEmpty()));
    IOException failure = new IOException();
    assertThatThrownBy(() -> guard.tryRun(KEY, throwing(failure))).isSameAs(failure);
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void runningOnStoreFailureIsUnconfirmed() {
    linkA.fate = call -> Fate.REFUSED;
    RepeatGuard guard = a.with(p -> p.withRunOnStoreFailure(true));
    assertThat(run(guard)).isEqualTo(new Ran<>(1, false));
    Claim<Void> claim = claim(guard);
    assertThat(claim.isHeld()).isFalse();
    assertThatIllegalStateException().isThrownBy(claim::fencingToken);
  }

  @Test
  void aClaimEndsOnce() {
    Claim<Void> claim = claim(a);
    claim.complete();
    claim.close();
    assertThatIllegalStateException().isThrownBy(claim::complete);
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aRepeatWithNoResultThrowsItsOutcome() {
    for (Outcome<Object> repeat :
        List.of(new InProgress<>(), new AlreadyDone<>(), new Mismatch<>())) {
      assertThatThrownBy(repeat::orElseThrow)
          .isInstanceOfSatisfying(
              RepeatException.class, e -> assertThat(e.outcome()).isEqualTo(repeat));
      assertThat(repeat.isDone()).isEqualTo(repeat instanceof AlreadyDone);
    }
  }

  @Test
  void namespacesDoNotShareKeys() {
    run(a);
    assertThat(run(RepeatGuard.builder().provider(linkB).namespace("other").build(nodeB)).ran())
        .isTrue();
  }
}
