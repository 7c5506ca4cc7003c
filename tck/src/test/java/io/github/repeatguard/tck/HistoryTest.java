package io.github.repeatguard.tck;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Times are in milliseconds, and every entry is written for 1,000 of them. */
class HistoryTest {
  private static final Entry A = Trial.entry("a");
  private static final Entry B = Trial.entry("b");

  @Test
  void overlappingCallsMayTakeEffectInEitherOrder() {
    assertThat(unexplained(acquire(0, 10, A, B), acquire(5, 15, B, B), read(1, 6, B))).isEmpty();
  }

  @Test
  void twoWinnersFitNoOrder() {
    assertThat(unexplained(acquire(0, 10, A, A), acquire(5, 15, B, B))).hasSize(2);
  }

  @Test
  void aReleaseBetweenThemExplainsTwoWinners() {
    Call release = call(Kind.RELEASE, 0, 20, "a", A, Call.RETURNED);
    assertThat(unexplained(acquire(0, 10, A, A), acquire(5, 15, B, B), release)).isEmpty();
  }

  @Test
  void aReadMayNotGoBackBehindAnEarlierRead() {
    Call first = acquire(0, 1, A, A);
    Call slow = call(Kind.REPLACE, 2, 100, "a", B, true);
    assertThat(unexplained(first, slow, read(10, 11, A), read(12, 13, B))).isEmpty();
    assertThat(unexplained(first, slow, read(10, 11, B), read(12, 13, A))).isNotEmpty();
  }

  @Test
  void anEntryMayEndOnlyBetweenItsTtlAndTheSlack() {
    Call write = acquire(0, 50, A, A);
    assertThat(unexplained(write, read(900, 990, Call.FREE))).isNotEmpty();
    assertThat(unexplained(write, read(900, 1001, Call.FREE))).isEmpty();
    assertThat(unexplained(write, read(1299, 2000, A))).isEmpty();
    assertThat(unexplained(write, read(1310, 2000, A))).isNotEmpty();
  }

  @Test
  void anExpiredEntryMayNotComeBackWithinTheSlack() {
    assertThat(unexplained(acquire(0, 1, A, A), read(1010, 1011, Call.FREE), read(1020, 1021, A)))
        .isNotEmpty();
  }

  @Test
  void aCallThatOutlastsItsTtlMayMissItsOwnWrite() {
    Call slow = call(Kind.REPLACE, 10, 1500, "a", B, false);
    assertThat(unexplained(acquire(0, 1, A, A), slow, read(20, 21, B))).isEmpty();
    Call prompt = call(Kind.REPLACE, 10, 500, "a", B, false);
    assertThat(unexplained(acquire(0, 1, A, A), prompt, read(20, 21, B))).isNotEmpty();
  }

  @Test
  void onlyACallThatLostItsReplyMayAnswerWithItsSuccessor() {
    Call resent = acquire(0, 100, A, B);
    Call successor = call(Kind.REPLACE, 20, 30, "a", B, true);
    assertThat(unexplained(Set.of(resent), resent, successor)).isEmpty();
    assertThat(unexplained(resent, successor)).isNotEmpty();
  }

  @Test
  void aLostReplyDoesNotExcuseDenyingAWriteThatStillStands() {
    Call denied = call(Kind.REPLACE, 10, 100, "a", B, false);
    assertThat(unexplained(Set.of(denied), acquire(0, 1, A, A), denied, read(110, 111, B)))
        .isNotEmpty();
  }

  @Test
  void aSlowCallExcusesNoOther() {
    Call first = acquire(0, 1, A, A);
    Call renewal = call(Kind.REPLACE, 990, 1020, "a", A, true);
    Call refused = call(Kind.REPLACE, 1005, 1010, "a", A, false);
    Call slow = call(Kind.REPLACE, 0, 5000, "other", B, false);
    assertThat(unexplained(first, renewal, refused, read(1030, 1031, A), slow)).isNotEmpty();
  }

  private static List<Call> unexplained(Call... calls) {
    return unexplained(Set.of(), calls);
  }

  private static List<Call> unexplained(Set<Call> lostReplies, Call... calls) {
    return History.unexplained(List.of(calls), LockProviderTck.EXPIRY_SLACK, lostReplies);
  }

  private static Call acquire(long start, long end, Entry entry, Entry answer) {
    return call(Kind.ACQUIRE, start, end, "", entry, answer);
  }

  private static Call read(long start, long end, Object answer) {
    return call(Kind.READ, start, end, "", ToyStore.NONE, answer);
  }

  private static Call call(
      Kind kind, long start, long end, String token, Entry entry, Object answer) {
    Call.Request request = new Call.Request(kind, "key", token, entry, Duration.ofSeconds(1));
    return new Call("client", request, start * 1_000_000, end * 1_000_000, answer);
  }
}
