package io.github.repeatguard;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InDoubt;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Mismatch;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.Transactions.End;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys whose work may or may not have stayed, and the ways out. */
class DoubtTest extends TwoNodes {
  private static final Key ID = Key.id("charge", 7).withFingerprint(100);
  private static final Duration WINDOW = ofHours(1);

  private final RepeatGuard once = a.with(p -> p.withAtMostOnce(true).withWindow(WINDOW));

  @Test
  void aDeadHolderLeavesADoubtForAWindowFromTheEndOfItsLease() {
    once.tryAcquire(ID);
    world.sleep(LEASE.multipliedBy(5).plus(MOMENT));
    assertThat(charge(b)).isEqualTo(new InProgress<>());
    nodeA.pause(ofDays(100));
    world.sleep(LEASE.minusSeconds(1));
    assertThat(charge(b)).isEqualTo(new InProgress<>());

    world.sleep(WINDOW);
    Outcome<String> doubt = charge(b);
    assertThat(doubt).isEqualTo(new InDoubt<>());
    assertThat(doubt.isDone()).isFalse();
    assertThatThrownBy(doubt::orElseThrow)
        .hasMessageContainingAll("may have stayed", ID.reference());
    assertThat(b.inspect(ID).orElseThrow().state()).isEqualTo(Status.State.IN_DOUBT);
    assertThat(b.tryRun(ID.withFingerprint(200), () -> 1)).isEqualTo(new Mismatch<>());

    world.sleep(ofSeconds(2));
    assertThat(charge(b).ran()).isTrue();
  }

  @Test
  void aHolderThatWakesUpEndsTheDoubtWithItsResult() {
    Claim<String> claim = (Claim<String>) once.tryAcquire(ID, Codec.string());
    nodeA.pause(LEASE.multipliedBy(2));
    world.sleep(LEASE.plus(MOMENT));
    assertThat(charge(b)).isEqualTo(new InDoubt<>());
    assertThat(claim.complete("late").confirmed()).isFalse();
    assertThat(charge(b)).isEqualTo(new Replayed<>("late"));
  }

  @Test
  void aFailureIsInDoubtUnlessThePolicySaysWhatItLeft() {
    RepeatGuard declining = once.with(p -> p.withFreeOnFailure(IOException.class::isInstance));
    assertThatThrownBy(() -> declining.tryRun(ID, throwing(new IOException())));
    assertThat(b.inspect(ID)).isEmpty();
    assertThatThrownBy(() -> declining.tryRun(ID, throwing(new TimeoutException())));
    assertThat(charge(b)).isEqualTo(new InDoubt<>());

    assertThatThrownBy(
        () ->
            declining
                .with(p -> p.withKeepOnFailure(e -> true))
                .tryRun(KEY, throwing(new IOException())));
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aWindowOfZeroHasNoDoubt() {
    assertThatThrownBy(
        () -> once.with(p -> p.withWindow(Duration.ZERO)).tryRun(ID, throwing(new IOException())));
    assertThat(charge(b).ran()).isTrue();
  }

  @Test
  void nothingRunsAndNoDoubtStaysIfTheStoreDidNotHearThatItIsAtMostOnce() {
    linkA.next("replace", Fate.LOST_REPLY);
    assertThatThrownBy(() -> charge(once)).isInstanceOf(StoreException.class);
    assertThat(runs).hasValue(0);
    assertThat(charge(b).ran()).isTrue();
  }

  @Test
  void markDoneEndsOnlyADoubtAndKeepsItsFingerprintAndWindow() {
    Key found = Key.parse(ID.reference());
    assertThat(b.markDone(found)).isFalse();
    Claim<Void> claim = (Claim<Void>) once.tryAcquire(ID);
    assertThat(b.markDone(found)).isFalse();
    claim.close();
    assertThat(b.markDone(found)).isTrue();
    assertThat(b.markDone(found)).isFalse();
    world.sleep(WINDOW.minus(MOMENT));
    assertThat(charge(b)).isEqualTo(new AlreadyDone<>());
    world.sleep(MOMENT);
    assertThat(charge(b).ran()).isTrue();
  }

  @Test
  void forceReleaseEndsADoubt() {
    leaveADoubt();
    assertThat(b.forceRelease(Key.parse(ID.reference()))).isTrue();
    assertThat(charge(b).ran()).isTrue();
  }

  @Test
  void aRecoveryThatFindsAValueRecordsItAndRunsNothing() {
    leaveADoubt();
    Outcome<String> outcome =
        b.tryRun(
            ID,
            Codec.string(),
            () -> "again",
            () -> {
              assertThat(recovering(a, Optional.empty())).isEqualTo(new InProgress<>());
              return Optional.of("found");
            });
    assertThat(outcome).isEqualTo(new Replayed<>("found"));
    assertThat(charge(a)).isEqualTo(new Replayed<>("found"));
  }

  @Test
  void aRecoveryThatThrowsLeavesTheDoubtAndOneThatFindsNothingRuns() {
    leaveADoubt();
    IOException failure = new IOException();
    assertThatThrownBy(() -> b.tryRun(ID, Codec.string(), () -> "again", throwing(failure)))
        .isSameAs(failure);
    assertThat(charge(a)).isEqualTo(new InDoubt<>());
    assertThat(recovering(b, Optional.empty())).isEqualTo(new Ran<>("again", true));
  }

  @Test
  void aFreeKeyAsksNobodyToRecover() {
    assertThat(recovering(a, Optional.of("wrong"))).isEqualTo(new Ran<>("again", true));
  }

  @Test
  void aCommitThatNobodyHeardOfIsInDoubt() {
    inTransaction = true;
    charge(a);
    onTransactionEnd.forEach(ended -> ended.accept(End.UNKNOWN));
    assertThat(charge(b)).isEqualTo(new InDoubt<>());
  }

  @Test
  void aTenantNeverGetsWhatWasRecordedForAnotherOrForNone() {
    RepeatGuard acme = RepeatGuard.builder().provider(linkA).tenants(() -> "acme").build(nodeA);
    RepeatGuard zen = RepeatGuard.builder().provider(linkB).tenants(() -> "zen").build(nodeB);
    assertThat(charge(acme).ran()).isTrue();
    assertThat(charge(zen).ran()).isTrue();
    assertThat(charge(acme)).isEqualTo(new Replayed<>("charge 1"));

    Key old = Key.id("invoice", 1);
    b.tryRun(old, Codec.string(), () -> "somebody's");
    Outcome<String> doubt = acme.tryRun(old, Codec.string(), () -> "again");
    assertThat(doubt).isEqualTo(new InDoubt<>());
    String reference = ((InDoubt<String>) doubt).reference().orElseThrow();
    assertThat(reference).isEqualTo(old.reference());
    assertThat(acme.inspect(Key.parse(reference))).isPresent();
    assertThat(acme.markDone(old)).isTrue();
    assertThat(acme.tryRun(old, () -> 1)).isEqualTo(new AlreadyDone<>());
    assertThat(zen.tryRun(old, Codec.string(), () -> "own", Optional::empty).ran()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ship-order",
        "Shop.pay",
        "größe: \"x\"\n",
        ".",
        "a very long name that goes on and on and on and on and on and on and on and on and on"
      })
  void aReferenceLeadsBackToItsKeyAsPeoplePasteIt(String operation) {
    Key key = Key.of(operation, "secret");
    a.tryRun(key, () -> {});
    String reference = key.reference();
    assertThat(reference).matches("[\\w.-]+:[0-9a-f]{64}");
    for (String typed :
        List.of(
            reference, " \"" + reference + "\",\n", reference.toUpperCase(Locale.ROOT) + ").")) {
      assertThat(b.inspect(Key.parse(typed))).isPresent();
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Key.parse(reference + "0"))
        .withMessageContaining("64 hex digits");
  }

  private void leaveADoubt() {
    assertThatThrownBy(() -> once.tryRun(ID, throwing(new IOException())));
  }

  private Outcome<String> charge(RepeatGuard guard) {
    return guard.tryRun(ID, Codec.string(), () -> "charge " + runs.incrementAndGet());
  }

  private static Outcome<String> recovering(RepeatGuard guard, Optional<String> found) {
    return guard.tryRun(ID, Codec.string(), () -> "again", () -> found);
  }
}
