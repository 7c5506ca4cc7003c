package io.github.repeatguard;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.Mismatch;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.Outcome.Replayed;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplayTest extends TwoNodes {
  private static final Codec<String> TEXT = Codec.string();

  @Test
  void aRepeatGetsTheFirstResultIfBothHaveACodec() {
    a.tryRun(KEY, TEXT, () -> "grüße");
    assertThat(b.tryRun(KEY, TEXT, () -> "second")).isEqualTo(new Replayed<>("grüße"));
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void nullAndEmptyAndNoResultAreThreeThings() {
    a.tryRun(Key.of("null"), TEXT, () -> null);
    a.tryRun(Key.of("empty"), TEXT, () -> "");
    ((Claim<String>) a.tryAcquire(Key.of("none"), TEXT)).complete();
    assertThat(
            Stream.of("null", "empty", "none").map(name -> b.tryRun(Key.of(name), TEXT, () -> "x")))
        .containsExactly(new Replayed<>(null), new Replayed<>(""), new AlreadyDone<>());
  }

  @Test
  void withNoWindowAResultIsNotEncoded() {
    Codec<String> counting = Codec.of(text -> new byte[runs.incrementAndGet()], bytes -> "");
    RepeatGuard mutex = a.with(policy -> policy.withWindow(Duration.ZERO));
    assertThat(mutex.tryRun(KEY, counting, () -> "ok").orElseThrow()).isEqualTo("ok");
    assertThat(runs).hasValue(0);
  }

  @Test
  void aResultPastTheLimitReachesOnlyItsCaller() {
    byte[] largest = new byte[512 * 1024];
    Key key = KEY.withFingerprint("x");
    a.tryRun(key, Codec.bytes(), () -> largest);
    assertThat(b.tryRun(key, Codec.bytes(), () -> null).orElseThrow()).isEqualTo(largest);

    byte[] over = new byte[largest.length + 1];
    assertThat(a.tryRun(Key.of("big"), Codec.bytes(), () -> over)).isEqualTo(new Ran<>(over, true));
    assertThat(b.tryRun(Key.of("big"), Codec.bytes(), () -> null)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aResultThatTheStoreRejectsStillMarksTheKey() {
    linkA.fate =
        call ->
            call.entry() != null && call.entry().value().length > 1000 ? Fate.REFUSED : Fate.PROMPT;
    assertThat(a.tryRun(KEY, Codec.bytes(), () -> new byte[2000]).ran()).isTrue();
    world.sleep(ofSeconds(1));
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aResultOutlastsAnOutageAtCompletion() {
    Claim<String> claim = (Claim<String>) a.tryAcquire(KEY, TEXT);
    linkA.fate = call -> Fate.REFUSED;
    claim.complete("kept");
    world.sleep(ofSeconds(20));
    linkA.fate = call -> Fate.PROMPT;
    world.sleep(ofSeconds(1));
    assertThat(b.tryRun(KEY, TEXT, () -> "x")).isEqualTo(new Replayed<>("kept"));
  }

  @Test
  void aCodecThatThrowsLosesNeitherTheResultNorTheMark() {
    Codec<String> broken =
        Codec.of(
            text -> TwoNodes.<byte[], IOException>throwing(new IOException()).run(),
            bytes -> "" + bytes[99]);
    assertThat(a.tryRun(KEY, broken, () -> "mine")).isEqualTo(new Ran<>("mine", true));
    assertThat(b.tryRun(KEY, TEXT, () -> "x")).isEqualTo(new AlreadyDone<>());

    a.tryRun(Key.of("stored"), TEXT, () -> "fine");
    assertThat(b.tryRun(Key.of("stored"), broken, () -> "x")).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void anIdUsedForOtherContentIsAMismatchWhileRunningAndAfter() {
    Key id = Key.id("pay", "id-1");
    Claim<String> claim = (Claim<String>) a.tryAcquire(id.withFingerprint(100), TEXT);
    for (Runnable step : List.<Runnable>of(() -> {}, () -> claim.complete("paid 100"))) {
      step.run();
      for (RepeatGuard guard : List.of(a, b)) {
        assertThat(guard.tryRun(id.withFingerprint(999), TEXT, () -> "x"))
            .isEqualTo(new Mismatch<>());
        assertThat(guard.tryRun(id, TEXT, () -> "x")).isEqualTo(new Mismatch<>());
      }
    }
    assertThat(b.tryRun(id.withFingerprint(100L), TEXT, () -> "x"))
        .isEqualTo(new Replayed<>("paid 100"));
  }

  @Test
  void anOwnedNullIsReplayedToItsOwnerAlone() {
    a.tryRun(KEY, TEXT.ownedBy("ann"), () -> null);
    assertThat(b.tryRun(KEY, TEXT.ownedBy("bob"), () -> "x")).isEqualTo(new AlreadyDone<>());
    assertThat(b.tryRun(KEY, TEXT.ownedBy("ann"), () -> "x")).isEqualTo(new Replayed<>(null));
  }

  @Test
  void anOwnedResultGoesToItsOwnerAlone() {
    a.tryRun(KEY, TEXT.ownedBy("ann"), () -> "secret");
    assertThat(b.tryRun(KEY, TEXT.ownedBy("bob"), () -> "x")).isEqualTo(new AlreadyDone<>());
    assertThat(b.tryRun(KEY, TEXT, () -> "x")).isEqualTo(new AlreadyDone<>());
    assertThat(b.tryRun(KEY, TEXT.ownedBy("ann"), () -> "x")).isEqualTo(new Replayed<>("secret"));
  }
}
