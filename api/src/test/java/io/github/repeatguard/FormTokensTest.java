package io.github.repeatguard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Mismatch;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormTokensTest extends TwoNodes {
  private static final Duration LIFETIME = ofHours(2);
  private final FormTokens here = a.formTokens(LIFETIME);
  private final FormTokens there = b.formTokens(LIFETIME);
  private final String token = here.issue("ann", "checkout");

  private Outcome<Integer> submit(FormTokens tokens, String sent) {
    return tokens.tryRun("ann", "checkout", sent, () -> runs.incrementAndGet());
  }

  private void assertInvalid(Runnable submission) {
    assertThatThrownBy(submission::run).isInstanceOf(InvalidTokenException.class);
  }

  @Test
  void eachOfAUsersTokensWorksOnceEver() {
    String otherTab = there.issue("ann", "checkout");
    assertThat(submit(there, token)).isEqualTo(new Ran<>(1, true));
    assertThat(submit(here, otherTab)).isEqualTo(new Ran<>(2, true));
    assertThat(submit(here, token)).isEqualTo(new AlreadyDone<>());
    world.sleep(LIFETIME);
    assertInvalid(() -> submit(here, token));
  }

  @Test
  void aTokenOfAnyOtherTextUserFormOrAgeIsInvalid() {
    for (String sent :
        Arrays.asList(
            null, "", " ", "x".repeat(32), "\ud800".repeat(32), token + "x", "x".repeat(1 << 20))) {
      assertInvalid(() -> submit(here, sent));
    }
    assertInvalid(() -> here.tryAcquire("bob", "checkout", token));
    assertInvalid(() -> here.tryAcquire("ann", "refund", token));
    world.sleep(LIFETIME);
    assertInvalid(() -> submit(here, token));
    assertThat(runs).hasValue(0);
  }

  @Test
  void theStoreNeverSeesTheToken() {
    submit(here, token);
    assertThat(token).matches("[A-Za-z0-9_-]{32}");
    assertThat(linkA.calls)
        .map(
            call ->
                call.key()
                    + (call.entry() == null
                        ? ""
                        : call.entry().token() + new String(call.entry().value(), UTF_8)))
        .allSatisfy(sent -> assertThat(sent).doesNotContainIgnoringCase(token));
  }

  @Test
  void aFailedActionPutsTheTokenBack() {
    assertThatThrownBy(() -> here.tryRun("ann", "checkout", token, throwing(new IOException())))
        .isInstanceOf(IOException.class);
    assertThat(submit(there, token).ran()).isTrue();
  }

  @Test
  void aCrashBurnsTheToken() {
    here.tryAcquire("ann", "checkout", token);
    nodeA.pause(ofDays(100));
    world.sleep(LIFETIME.minus(MOMENT));
    assertThat(submit(there, token)).isEqualTo(new InProgress<>());
    world.sleep(MOMENT);
    assertInvalid(() -> submit(there, token));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  void aClaimWithNoReplyPutsTheTokenBackWheneverItArrives(int seconds) {
    linkA.next("replace", new Fate(List.of(ofSeconds(seconds)), Duration.ZERO, true));
    assertThatThrownBy(() -> submit(here, token)).isInstanceOf(StoreException.class);
    world.sleep(ofSeconds(10));
    assertThat(submit(there, token)).isEqualTo(new Ran<>(1, true));
  }

  @Test
  void aTokenNeverRunsUnguarded() {
    linkA.fate = call -> Fate.REFUSED;
    FormTokens lenient = a.with(p -> p.withRunOnStoreFailure(true)).formTokens(LIFETIME);
    assertThatThrownBy(() -> submit(lenient, token)).isInstanceOf(StoreException.class);
  }

  @Test
  void aRepeatWaitsForTheResultUnlessItsContentDiffers() {
    Claim<String> first =
        (Claim<String>) here.tryAcquire("ann", "checkout", token, Codec.string(), "tea");
    FormTokens patient = b.with(p -> p.withWaitUpTo(LEASE)).formTokens(LIFETIME);
    assertThat(patient.tryRun("ann", "checkout", token, Codec.string(), "cake", () -> "x"))
        .isEqualTo(new Mismatch<>());
    var repeat =
        world.start(
            () -> patient.tryRun("ann", "checkout", token, Codec.string(), "tea", () -> "x"));
    world.sleep(ofSeconds(1));
    first.complete("paid");
    world.sleep(ofSeconds(1));
    assertThat(repeat).isCompletedWithValue(new Replayed<>("paid"));
  }
}
