package io.github.repeatguard;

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
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchTest extends TwoNodes {
  private record Order(String id, int amount) {}

  private static final KeyStrategy<Order> KEYS = KeyStrategy.id("book", Order::id);
  private static final Order X = new Order("x", 1);
  private static final Order Y = new Order("y", 1);
  private static final Order Z = new Order("z", 1);

  private final List<List<Order>> booked = new ArrayList<>();

  @Test
  void theActionGetsTheNewRequestsOnceAndInOrder() {
    b.tryRun(KEYS, Y, () -> {});
    assertThat(a.tryRunAll(KEYS, List.of(Z, Y, X, Z, new Order("x", 2), Y), booked::add))
        .containsExactly(
            new Ran<>(null, true),
            new AlreadyDone<>(),
            new Ran<>(null, true),
            new AlreadyDone<>(),
            new Mismatch<>(),
            new AlreadyDone<>());
    assertThat(b.tryRunAll(KEYS, List.of(X, Z), booked::add)).containsOnly(new AlreadyDone<>());
    assertThat(b.tryRunAll(KEYS, List.of(), booked::add)).isEmpty();
    assertThat(booked).containsExactly(List.of(Z, X));
  }

  @Test
  void theKeysFailTogether() {
    IOException failure = new IOException();
    BatchAction<Order, IOException> failing =
        orders -> {
          throw failure;
        };
    assertThatThrownBy(() -> a.tryRunAll(KEYS, List.of(X, Y), failing)).isSameAs(failure);
    assertThatThrownBy(
            () -> b.with(p -> p.withAtMostOnce(true)).tryRunAll(KEYS, List.of(X, Y), failing))
        .isSameAs(failure);
    assertThat(a.tryRunAll(KEYS, List.of(X, Y), booked::add)).containsOnly(new InDoubt<>());
  }

  @Test
  void aStoreThatFailsOneKeyRunsNothingAndHoldsNone() {
    linkA.next("acquire", Fate.PROMPT, Fate.LOST_REPLY);
    assertThatThrownBy(() -> a.tryRunAll(KEYS, List.of(X, Y, Z), booked::add))
        .isInstanceOf(StoreException.class);
    world.sleep(MOMENT);
    b.tryRunAll(KEYS, List.of(X, Y, Z), booked::add);
    assertThat(booked).containsExactly(List.of(X, Y, Z));
  }

  @Test
  void aHundredKeysTakeTwoRoundTrips() {
    linkA.fate = call -> Fate.slowRequest(ofSeconds(1));
    a.tryRunAll(
        KEYS, IntStream.range(0, 100).mapToObj(i -> new Order("o" + i, i)).toList(), booked::add);
    assertThat(Duration.ofNanos(world.now())).isEqualTo(ofSeconds(2));
  }

  @Test
  void twoWaitingBatchesThatEachHoldAKeyOfTheOthersBothEndLongBeforeTheirDeadline() {
    linkA.next("acquire", Fate.PROMPT, Fate.slowRequest(ofSeconds(1)));
    linkB.next("acquire", Fate.slowRequest(ofSeconds(1)), Fate.PROMPT);
    var first =
        world.start(
            () ->
                a.with(p -> p.withWaitUpTo(ofHours(1)))
                    .tryRunAll(KEYS, List.of(X, Y), booked::add));
    var second =
        world.start(
            () ->
                b.with(p -> p.withWaitUpTo(ofHours(1)))
                    .tryRunAll(KEYS, List.of(Y, X), booked::add));
    world.sleep(ofSeconds(2));
    assertThat(List.of(first, second))
        .allMatch(
            batch -> batch.getNow(List.of(new InProgress<>())).stream().allMatch(Outcome::isDone));
    assertThat(booked).containsExactly(List.of(X, Y));
  }

  @Test
  void aBatchPastTheLimitIsRefusedBeforeAnyKeyIsMade() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> a.tryRunAll(order -> null, Collections.nCopies(50_001, X), booked::add))
        .withMessageContaining("50000");
  }
}
