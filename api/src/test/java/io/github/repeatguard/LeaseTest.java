package io.github.repeatguard;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.spi.StoreException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseTest extends TwoNodes {
  private final AtomicInteger losses = new AtomicInteger();

  @Test
  void aLeaseIsRenewedEveryThirdAndNeverAfterTheEnd() {
    Claim<Void> claim = claim(a);
    claim.onLost(losses::incrementAndGet);
    world.sleep(LEASE.multipliedBy(10).plus(MOMENT));
    assertThat(linkA.count("renew")).isEqualTo(30);
    assertThat(claim.complete().confirmed()).isTrue();
    world.sleep(LEASE.multipliedBy(2));
    assertThat(linkA.count("renew")).isEqualTo(30);
    assertThat(losses).hasValue(0);
  }

  @Test
  void aShortLeaseIsRenewedInTimeBesideALongOne() {
    a.tryAcquire(Key.of("long"));
    Claim<Void> claim = claim(a.with(p -> p.withLease(ofMillis(300))));
    world.sleep(ofSeconds(20));
    assertThat(claim.isHeld()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theKeyIsHeldThroughAnOutageOfHalfALeaseWheneverItStarts(boolean silent) {
    Claim<Void> claim = claim(a);
    for (int second = 0; second <= 20; second++) {
      world.sleep(LEASE.plusSeconds(second));
      linkA.fate = call -> silent ? Fate.silent(LEASE) : Fate.REFUSED;
      world.sleep(LEASE.dividedBy(2));
      assertThat(run(b)).isEqualTo(new InProgress<>());
      linkA.fate = call -> Fate.PROMPT;
    }
    assertThat(claim.complete().confirmed()).isTrue();
  }

  @Test
  void aDeadHolderBlocksForTheLeaseAndNotTheWindow() {
    claim(a.with(p -> p.withWindow(ofHours(24))));
    nodeA.pause(ofDays(100));
    world.sleep(LEASE.minus(MOMENT));
    assertThat(run(b).ran()).isFalse();
    world.sleep(MOMENT);
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void aStalledHolderLeavesItsSuccessorAlone() {
    Claim<Void> first = stallPastTheLease();
    Claim<Void> second = claim(b);
    assertThat(first.complete().confirmed()).isFalse();
    assertThat(b.inspect(KEY).orElseThrow().running()).isTrue();
    assertThat(second.complete().confirmed()).isTrue();
  }

  @Test
  void aStalledHolderStillMarksAKeyThatNobodyTook() {
    assertThat(stallPastTheLease().complete().confirmed()).isFalse();
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aLossIsToldOnceAndAlsoToThoseWhoAskLate() {
    Claim<Void> claim = stallPastTheLease();
    claim.onLost(losses::incrementAndGet);
    world.sleep(LEASE);
    assertThat(losses).hasValue(2);
    assertThat(heard).containsExactly("pay lost");
  }

  @Test
  void aRefusedRenewalLosesTheLease() {
    Claim<Void> claim = claim(a);
    claim.onLost(losses::incrementAndGet);
    b.forceRelease(KEY);
    world.sleep(LEASE.dividedBy(3).plus(MOMENT));
    assertThat(claim.isHeld()).isFalse();
    assertThat(losses).hasValue(1);
  }

  @Test
  void aLateRenewalNeitherOverwritesTheDoneEntryNorCountsAsALoss() {
    linkA.next("renew", Fate.slowRequest(ofSeconds(2)));
    Claim<Void> claim = claim(a.with(p -> p.withWindow(ofHours(1))));
    claim.onLost(losses::incrementAndGet);
    world.sleep(ofSeconds(11));
    assertThat(claim.complete().confirmed()).isTrue();
    world.sleep(LEASE.multipliedBy(3));
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
    assertThat(losses).hasValue(0);
  }

  @Test
  void aLeaseCountsFromWhenItWasSent() {
    linkA.fate =
        call -> call.kind().equals("acquire") ? Fate.slowReply(ofSeconds(29)) : Fate.REFUSED;
    Claim<Void> claim = claim(a);
    world.sleep(ofSeconds(1));
    assertThat(claim.isHeld()).isFalse();
  }

  @Test
  void anActionNeverStartsOnALeaseThatHasPassed() {
    linkA.next("acquire", Fate.slowRequest(LEASE));
    assertThat(run(a)).isEqualTo(new Ran<>(1, true));
    assertThat(linkA.count("acquire")).isEqualTo(2);
    world.sleep(LEASE);

    linkA.fate = call -> Fate.slowReply(LEASE);
    assertThatThrownBy(() -> run(a))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("longer lease");
    assertThat(runs).hasValue(1);
  }

  @Test
  void renewalStopsAtTheMaximumHold() {
    Claim<Void> claim = claim(a.with(p -> p.withMaxHold(ofSeconds(45))));
    claim.onLost(losses::incrementAndGet);
    world.sleep(ofSeconds(69));
    assertThat(run(b).ran()).isFalse();
    world.sleep(ofSeconds(2));
    assertThat(losses).hasValue(1);
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void fencingTokensRiseAlthoughAClockIsBehind() {
    World.Node behind = world.new Node(-3_600_000_000L);
    RepeatGuard c = RepeatGuard.builder().provider(new Link(world, behind, store)).build(behind);
    long last = 0;
    for (RepeatGuard guard : List.of(a, c, c, b, c)) {
      try (Claim<Void> claim = claim(guard)) {
        assertThat(claim.fencingToken()).isGreaterThan(last).isEqualTo(claim.fencingToken());
        last = claim.fencingToken();
      }
    }
  }

  @Test
  void fencingDoesNotGrowTheStore() {
    for (int i = 0; i < 2000; i++) {
      try (Claim<Void> claim = (Claim<Void>) b.tryAcquire(Key.id("job-" + i, i))) {
        claim.fencingToken();
      }
    }
    assertThat(store.size()).isLessThanOrEqualTo(256);
  }

  @Test
  void aHolderThatLostTheKeyUnawaresGetsNoFencingToken() {
    Claim<Void> claim = claim(a);
    b.forceRelease(KEY);
    assertThatIllegalStateException().isThrownBy(claim::fencingToken);
    assertThat(claim.isHeld()).isFalse();
  }

  private Claim<Void> stallPastTheLease() {
    Claim<Void> claim = claim(a);
    claim.onLost(losses::incrementAndGet);
    nodeA.pause(LEASE.plus(MOMENT));
    world.sleep(LEASE.plus(MOMENT));
    return claim;
  }
}
