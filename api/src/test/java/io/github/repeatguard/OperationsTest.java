package io.github.repeatguard;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class OperationsTest extends TwoNodes {
  @Test
  void inspectShowsWhoHoldsAKeyAndSinceWhen() throws IOException {
    String host = java.net.InetAddress.getLocalHost().getHostName();
    Instant start = Instant.ofEpochSecond(1_800_000_000L);
    assertThat(b.inspect(KEY)).isEmpty();
    Claim<Void> claim = claim(a);
    world.sleep(LEASE);
    assertThat(b.inspect(KEY)).contains(new Status(true, start, host));
    claim.complete();
    assertThat(b.inspect(KEY)).contains(new Status(false, start.plus(LEASE), host));
  }

  @Test
  void forceReleaseFreesARunningAndADoneKey() {
    assertThat(a.forceRelease(KEY)).isFalse();
    Claim<Void> claim = claim(a);
    assertThat(a.forceRelease(KEY)).isTrue();
    assertThat(claim.isHeld()).isFalse();
    assertThat(run(a).ran()).isTrue();
    assertThat(b.forceRelease(KEY)).isTrue();
    assertThat(run(a).ran()).isTrue();
  }

  @Test
  void forceReleaseFollowsAHolderThatCompletesMeanwhile() {
    Claim<Void> claim = claim(a);
    linkB.next("release", Fate.slowRequest(ofSeconds(2)));
    var forced = world.start(() -> b.forceRelease(KEY));
    world.sleep(ofSeconds(1));
    claim.complete();
    world.sleep(ofSeconds(2));
    assertThat(forced).isCompletedWithValue(true);
    assertThat(a.inspect(KEY)).isEmpty();
  }

  @Test
  void forceReleaseLeavesASuccessorAlone() {
    Claim<Void> first = claim(a);
    linkB.next("release", Fate.slowRequest(ofSeconds(2)));
    var forced = world.start(() -> b.forceRelease(KEY));
    world.sleep(ofSeconds(1));
    first.close();
    Claim<Void> second = claim(a);
    world.sleep(ofSeconds(2));
    assertThat(forced).isDone();
    assertThat(second.complete().confirmed()).isTrue();
  }

  @Test
  void forceReleaseGivesUpOnAStoreThatKeepsTheEntry() {
    claim(a);
    String name = KEY.in("repeatguard");
    Entry entry = store.read(name).orElseThrow();
    linkB.fate =
        call -> {
          store.acquire(name, entry, LEASE);
          return Fate.PROMPT;
        };
    assertThatThrownBy(() -> b.forceRelease(KEY))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("although it was released");
  }

  @Test
  void anEntryInAnUnknownFormatIsAClearErrorAndIsLeftAlone() {
    String name = KEY.in("repeatguard");
    Entry future = new Entry("t", new byte[] {3, 0, 0});
    store.acquire(name, future, ofHours(1));
    RepeatGuard lenient = a.with(p -> p.withRunOnStoreFailure(true));
    for (Runnable call :
        List.<Runnable>of(
            () -> run(lenient),
            () -> run(lenient.with(p -> p.withWaitUpTo(LEASE))),
            () -> a.inspect(KEY),
            () -> a.forceRelease(KEY))) {
      assertThatThrownBy(call::run)
          .isInstanceOf(StoreException.class)
          .hasMessageContainingAll(name, "format 3", "Upgrade");
    }
    assertThat(runs).hasValue(0);
    assertThat(store.read(name)).contains(future);
  }

  @Test
  void aListenerHearsOutcomesAndFailuresInOrder() {
    run(a);
    run(a);
    linkA.next("acquire", Fate.REFUSED);
    assertThatThrownBy(() -> run(a));
    world.sleep(ofMillis(10));
    assertThat(heard).containsExactly("pay Ran", "pay AlreadyDone", "pay failure");
  }

  @Test
  void closeRefusesNewCallsAndLetsRunningOnesSettle() {
    Claim<Void> claim = claim(a);
    var closed = world.start(() -> close(a));
    world.sleep(ofSeconds(25));
    assertThatIllegalStateException().isThrownBy(() -> run(a));
    assertThat(closed).isNotDone();
    assertThat(claim.complete().confirmed()).isTrue();
    world.sleep(ofMillis(10));
    assertThat(closed).isDone();
  }

  @Test
  void closeStopsRenewingAfterOneLeaseAndFreesNothing() {
    Claim<Void> claim = claim(a);
    a.close();
    assertThat(Duration.ofNanos(world.now())).isBetween(LEASE, LEASE.plusSeconds(1));
    assertThat(claim.isHeld()).isFalse();
    assertThat(run(b)).isEqualTo(new InProgress<>());
    world.sleep(LEASE);
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void closingAViewDoesNothing() {
    a.with(p -> p).close();
    assertThat(run(a).ran()).isTrue();
  }

  private static boolean close(RepeatGuard guard) {
    guard.close();
    return true;
  }
}
