package io.github.repeatguard;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The calls that never block, on a provider that has only the four blocking methods. */
class AsyncClaimTest extends TwoNodes {
  private static final Duration TRIP = ofSeconds(1);

  @Test
  void acquiringCompletingAndClosingReturnBeforeTheStoreAnswers() {
    linkA.fate = call -> Fate.slowRequest(TRIP);
    var attempt = a.tryAcquireAsync(KEY, Codec.string()).toCompletableFuture();
    var other = a.tryAcquireAsync(Key.of("other")).toCompletableFuture();
    assertThat(world.now()).isZero();
    world.sleep(TRIP.plus(MOMENT));

    long before = world.now();
    var completed = ((Claim<String>) attempt.join()).completeAsync("paid");
    var closed = ((Claim<Void>) other.join()).closeAsync();
    assertThat(world.now()).isEqualTo(before);
    assertThat(completed).isNotDone();
    world.sleep(TRIP.plus(MOMENT));

    assertThat(completed).isCompletedWithValue(new Ran<>("paid", true));
    assertThat(closed).isCompleted();
    assertThat(b.tryRun(KEY, Codec.string(), () -> "again")).isEqualTo(new Replayed<>("paid"));
    assertThat(b.inspect(Key.of("other"))).isEmpty();
  }

  @Test
  void aWaitTakesNoThreadAndEndsWithTheKeyOrAtItsDeadline() {
    Claim<Void> first = claim(b);
    var brief = a.with(p -> p.withWaitUpTo(ofSeconds(5))).tryAcquireAsync(KEY);
    var patient = a.with(p -> p.withWaitUpTo(ofHours(1))).tryAcquireAsync(KEY);
    world.sleep(ofMillis(4_990).plusNanos(1));
    assertThat(world.threads()).isZero();
    assertThat(brief).isNotDone();
    world.sleep(ofMillis(20));
    assertThat(brief).isCompletedWithValue(new InProgress<>());

    first.close();
    world.sleep(TRIP);
    assertThat(patient).isCompletedWithValueMatching(Claim.class::isInstance);
  }

  @Test
  void aKeyThatIsWonForACancelledCallIsFreed() {
    linkA.next("acquire", Fate.slowReply(TRIP));
    a.tryAcquireAsync(KEY).toCompletableFuture().cancel(true);
    world.sleep(TRIP.plus(MOMENT));
    assertThat(linkA.count("acquire")).isOne();
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void aCancelledWaitStopsAsking() {
    claim(b);
    a.with(p -> p.withWaitUpTo(ofHours(1))).tryAcquireAsync(KEY).toCompletableFuture().cancel(true);
    world.sleep(LEASE);
    assertThat(linkA.count("acquire")).isOne();
  }

  @Test
  void cancellingACompletionLosesNoSuccess() {
    claim(a).completeAsync().toCompletableFuture().cancel(true);
    world.sleep(MOMENT);
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aStoreFailureFailsTheStage() {
    linkA.fate = call -> Fate.REFUSED;
    var failure = a.tryAcquireAsync(KEY).handle((attempt, e) -> e);
    world.sleep(MOMENT);
    assertThat(failure).isCompletedWithValueMatching(StoreException.class::isInstance);
  }
}
