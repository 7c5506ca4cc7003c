package io.github.repeatguard;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Mismatch;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Duplicates in one JVM, while the first call is talking to the store. */
class DuplicatesTest extends TwoNodes {
  private static final Duration TRIP = ofMillis(20);

  private CompletableFuture<Outcome<Integer>> start() {
    CompletableFuture<Outcome<Integer>> call = world.start(() -> run(a));
    world.sleep(MOMENT);
    return call;
  }

  @Test
  void duplicatesShareAnAcquireThatWinsAndAreNotAnsweredBeforeIt() {
    linkA.next("acquire", Fate.slowRequest(TRIP));
    var first = start();
    var duplicates = Stream.generate(this::start).limit(10).toList();
    var other = world.start(() -> a.tryRun(KEY.withFingerprint("other"), () -> 0));
    world.sleep(MOMENT);
    assertThat(duplicates).noneMatch(CompletableFuture::isDone);

    world.sleep(TRIP);
    assertThat(first).isCompletedWithValue(new Ran<>(1, true));
    duplicates.forEach(call -> assertThat(call).isCompletedWithValue(new InProgress<>()));
    assertThat(other).isCompletedWithValue(new Mismatch<>());
    assertThat(linkA.count("acquire")).isOne();
  }

  @Test
  void aDuplicateNeverGetsAnEntryThatWasGoneBeforeItsCall() {
    Claim<Void> elsewhere = claim(b);
    linkA.next("acquire", Fate.slowReply(TRIP));
    var first = start();
    elsewhere.close();
    var duplicate = start();

    world.sleep(TRIP);
    assertThat(first).isCompletedWithValue(new InProgress<>());
    assertThat(duplicate).isCompletedWithValue(new Ran<>(1, true));
  }

  @Test
  void theFirstCallsFailureIsItsOwn() {
    linkA.next("acquire", Fate.silent(TRIP));
    var first = start();
    var duplicate = start();

    world.sleep(TRIP);
    assertThat(first).isCompletedExceptionally();
    assertThat(duplicate).isCompletedWithValue(new Ran<>(1, true));
  }

  @Test
  void aSilentStoreFailsEveryDuplicateInAboutOneTimeOut() {
    linkA.fate = call -> Fate.silent(ofSeconds(8));
    var calls = Stream.generate(this::start).limit(5).toList();

    world.sleep(ofMillis(8_200));
    for (var call : calls) {
      assertThat(call.handle((outcome, failure) -> failure.getCause()).getNow(null))
          .isInstanceOf(StoreException.class);
    }
  }

  @Test
  void aDuplicateNeedsNoStoreUntilTheCompletionIsAnswered() {
    linkA.next("replace", Fate.slowRequest(TRIP));
    var first = start();
    assertThat(run(a)).isEqualTo(new InProgress<>());
    assertThat(linkA.count("acquire")).isOne();

    world.sleep(TRIP);
    assertThat(first).isCompletedWithValue(new Ran<>(1, true));
    assertThat(run(a)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aCompletionThatOutlastsTheLeaseAnswersForNoDuplicate() {
    linkA.next("replace", Fate.silent(LEASE.multipliedBy(2)));
    var first = start();
    world.sleep(LEASE);
    assertThat(run(a).ran()).isTrue();
    assertThat(first).isNotDone();
  }

  @Test
  void aForceReleaseFreesAKeyWhoseCompletionIsOnItsWay() {
    for (Fate slow : List.of(Fate.slowRequest(TRIP), Fate.slowReply(TRIP))) {
      linkA.next("replace", slow);
      var first = start();
      assertThat(a.forceRelease(KEY)).isTrue();
      assertThat(run(a).ran()).isTrue();
      assertThat(first).isNotDone();
      world.sleep(LEASE);
    }
  }
}
