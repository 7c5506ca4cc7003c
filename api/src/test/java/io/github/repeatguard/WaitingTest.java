package io.github.repeatguard;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Mismatch;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WaitingTest extends TwoNodes {
  private static final Codec<String> TEXT = Codec.string();

  private CompletableFuture<Outcome<String>> waiter(RepeatGuard guard, Duration wait) {
    return world.start(
        () ->
            guard
                .with(p -> p.withWaitUpTo(wait))
                .tryRun(KEY, TEXT, () -> "run " + runs.incrementAndGet()));
  }

  private List<CompletableFuture<Outcome<String>>> crowd(RepeatGuard guard, Duration wait) {
    List<CompletableFuture<Outcome<String>>> crowd = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      crowd.add(waiter(guard, wait));
      world.sleep(MOMENT);
    }
    return crowd;
  }

  @Test
  void aThousandWaitersCostAboutWhatOneDoesAndAllGetTheResult() {
    Claim<String> first = (Claim<String>) a.tryAcquire(KEY, TEXT);
    var crowd = crowd(b, ofSeconds(10));
    first.complete("first");
    world.sleep(ofMillis(101));
    assertThat(crowd).allSatisfy(w -> assertThat(w).isCompletedWithValue(new Replayed<>("first")));
    assertThat(linkB.calls).hasSizeLessThan(20);
  }

  @Test
  void waitersThatTimeOutOneByOneCostNoMore() {
    claim(a);
    var crowd = crowd(b, ofMillis(500));
    world.sleep(ofMillis(500));
    assertThat(crowd).allSatisfy(w -> assertThat(w).isCompletedWithValue(new InProgress<>()));
    assertThat(linkB.calls).hasSizeLessThan(25);
  }

  @Test
  void aWaiterWakesAtOnceWhenTheHolderIsInItsJvm() {
    Claim<String> first = (Claim<String>) a.tryAcquire(KEY, TEXT);
    var waiter = waiter(a, ofSeconds(10));
    world.sleep(ofSeconds(5));
    assertThat(linkA.calls).hasSize(1);
    first.complete("first");
    world.sleep(Duration.ofNanos(1));
    assertThat(waiter).isCompletedWithValue(new Replayed<>("first"));
  }

  @Test
  void oneWaiterRunsIfTheFirstCallFailsAndTheRestGetItsResult() {
    Claim<Void> first = claim(a);
    var crowd = crowd(b, ofSeconds(10));
    first.close();
    world.sleep(ofMillis(200));
    assertThat(crowd).allSatisfy(w -> assertThat(w.getNow(null).orElseThrow()).isEqualTo("run 1"));
  }

  @Test
  void withNoWindowWaitersRunOneAfterAnother() {
    Claim<Void> first = claim(a);
    var crowd = crowd(a.with(p -> p.withWindow(Duration.ZERO)), ofSeconds(10));
    first.close();
    world.sleep(MOMENT);
    assertThat(crowd).allSatisfy(w -> assertThat(w.getNow(null).ran()).isTrue());
    assertThat(linkA.calls).hasSizeLessThan(2100);
  }

  @Test
  void eachTryTakesANewToken() {
    claim(a);
    var waiter = waiter(b, ofSeconds(1));
    world.sleep(ofSeconds(2));
    assertThat(waiter).isCompletedWithValue(new InProgress<>());
    assertThat(linkB.calls)
        .extracting(call -> call.entry().token())
        .hasSizeGreaterThan(5)
        .doesNotHaveDuplicates();
  }

  @Test
  void aMismatchDoesNotWait() {
    a.tryAcquire(KEY.withFingerprint("other"));
    var waiter = waiter(b, ofSeconds(10));
    world.sleep(MOMENT);
    assertThat(waiter).isCompletedWithValue(new Mismatch<>());
  }

  @Test
  void aStoreFailureReachesEveryWaiter() {
    claim(a);
    var crowd = crowd(b, ofSeconds(10));
    linkB.fate = call -> Fate.REFUSED;
    world.sleep(ofMillis(101));
    assertThat(crowd)
        .allSatisfy(
            w -> assertThatThrownBy(() -> w.getNow(null)).hasCauseInstanceOf(StoreException.class));
    assertThat(linkB.count("acquire")).isLessThan(20);
  }

  @Test
  void aWaiterBehindOneThatTheStoreHasNotAnsweredNeverSaysInProgress() {
    linkB.fate = call -> Fate.silent(ofSeconds(5));
    var both = List.of(waiter(b, ofSeconds(1)), waiter(b, ofSeconds(1)));
    world.sleep(ofSeconds(7));
    assertThat(both).allSatisfy(w -> assertThat(w).isCompletedExceptionally());
  }

  @Test
  void closingEndsTheWait() {
    claim(a);
    var both = List.of(waiter(b, ofHours(1)), waiter(b, ofHours(1)));
    world.sleep(ofSeconds(1));
    b.close();
    world.sleep(MOMENT);
    assertThat(both).allSatisfy(w -> assertThat(w).isCompletedWithValue(new InProgress<>()));
  }
}
