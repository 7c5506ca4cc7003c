package io.github.repeatguard.reactive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Outcome;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.security.access.AccessDeniedException;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class MonoTest extends OnNetty {
  @Test
  void theKeyIsTakenOnSubscriptionAndEachSubscriptionIsACall() {
    Mono<String> neverSubscribed = shop.pay(order, this::fail);
    Mono<String> call = shop.pay(order, this::succeed);
    assertThat(result(call)).isEqualTo("run 1");
    assertThat(result(call)).isEqualTo("run 1");
    assertThat(result(neverSubscribed)).isEqualTo("run 1");
    assertThat(runs).hasValue(1);
  }

  @Test
  void theKeyIsHeldUntilTheWorkEndsAndACancellationDoesNotEndIt() {
    Disposable first = shop.pay(order, this::slowly).subscribe();
    await().until(() -> runs.get() == 1);
    first.dispose();
    assertThat(refusal(shop.pay(order, this::succeed))).isInstanceOf(Outcome.InProgress.class);
    assertThat(gate).isNotDone();
    gate.complete(null);
    await().ignoreExceptions().until(() -> result(shop.pay(order, this::fail)), "run 1"::equals);
    assertThat(runs).hasValue(1);
  }

  @Test
  void aFailureFreesTheKeyHoweverItComes() {
    List<Shop.Work> failures =
        List.of(
            this::fail,
            () -> {
              throw new IllegalStateException("The bank is busy");
            },
            () -> {
              throw new NoClassDefFoundError("The bank is busy");
            });
    for (Shop.Work work : failures) {
      assertThat(shop.pay(order, work).materialize().block().getThrowable())
          .hasMessage("The bank is busy");
    }
    assertThat(result(shop.pay(order, this::succeed))).isEqualTo("run 2");
  }

  @Test
  void aFailureOfWorkThatRunsAtMostOnceLeavesADoubt() {
    assertThatThrownBy(() -> result(shop.once(order, this::fail))).hasMessage("The bank is busy");
    assertThat(refusal(shop.once(order, this::succeed))).isInstanceOf(Outcome.InDoubt.class);
  }

  @Test
  void anEmptyResultIsReplayedAndARepeatMayBeSkipped() {
    assertThat(result(shop.pay(order, Mono::empty))).isNull();
    assertThat(result(shop.pay(order, this::succeed))).isNull();
    result(shop.ship(order, this::succeed).then(shop.ship(order, this::succeed)));
    assertThat(runs).hasValue(1);
  }

  @Test
  void anIdIsRefusedAsDoneOrAsAMismatch() {
    assertThat(result(shop.charge(order, 5))).isEqualTo("charged");
    assertThat(refusal(shop.charge(order, 5))).isInstanceOf(Outcome.AlreadyDone.class);
    assertThat(refusal(shop.charge(order, 6))).isInstanceOf(Outcome.Mismatch.class);
    assertThatThrownBy(() -> result(shop.charge(null, 5))).hasMessageContaining("null");
  }

  @Test
  void aThousandSubscribersOfOneMonoWaitWithNoThreadEachAndShareOneRun() {
    Mono<String> call = shop.patiently(order, this::slowly);
    int threads = Thread.activeCount();
    CompletableFuture<List<String>> all =
        Flux.range(0, 1000)
            .flatMap(i -> call, 1000)
            .collectList()
            .subscribeOn(Schedulers.parallel())
            .toFuture();
    await().until(() -> runs.get() == 1);
    assertThat(Thread.activeCount()).isLessThan(threads + 100);
    gate.complete(null);
    assertThat(all.join()).hasSize(1000).containsOnly("run 1");
  }

  @Test
  void eachSubscriberOfOneMonoIsItsOwnCaller() {
    Mono<String> call = shop.pay(order, this::succeed);
    var both = Mono.zip(call.contextWrite(as("ann")), call.contextWrite(as("bob")));
    var first = result(both);
    assertThat(first.getT1()).isNotEqualTo(first.getT2());
    assertThat(result(both)).isEqualTo(first);
  }

  @Test
  void aCallerWhoIsDeniedGetsNoReplay() {
    Mono<String> call = shop.refund(order, this::succeed);
    assertThat(result(call.contextWrite(as("ann", "ROLE_CLERK")))).isEqualTo("run 1");
    assertThatThrownBy(() -> result(call.contextWrite(as("ann", "ROLE_GUEST"))))
        .isInstanceOf(AccessDeniedException.class);
    assertThat(refusal(call.contextWrite(as("bob", "ROLE_CLERK"))))
        .isInstanceOf(Outcome.AlreadyDone.class);
  }

  @Test
  void theWorkHasItsSubscribersContextAndMayBlockIfThatMay() {
    Shop.Work work =
        () ->
            Mono.deferContextual(
                c -> Mono.just(c.get("x") + " " + Schedulers.isInNonBlockingThread()));
    assertThat(result(shop.pay(order, work).contextWrite(c -> c.put("x", 1)))).isEqualTo("1 true");
    assertThat(shop.pay(order + 2, work).contextWrite(c -> c.put("x", 2)).block())
        .isEqualTo("2 false");
  }

  @Test
  void aValueWhoseWorkComesLaterStillIsNotRecordedAsDone() {
    assertThatThrownBy(() -> result(shop.anything(order, Flux.just(1))))
        .hasMessageContaining("cannot follow");
    assertThat(result(shop.anything(order, 1))).isEqualTo(1);
  }

  @Test
  void aRetryLibraryRetriesFailuresUnderOneKeyAndNeverARefusal() {
    int before = RETRIES.get();
    CompletableFuture<String> first =
        shop.retried(order, () -> runs.get() < 2 ? fail() : slowly()).toFuture();
    await().until(() -> runs.get() == 3);
    assertThat(refusal(shop.retried(order, this::succeed))).isInstanceOf(Outcome.InProgress.class);
    gate.complete(null);
    assertThat(first.join()).isEqualTo("run 3");
    assertThat(refusal(shop.retried(order, this::succeed))).isInstanceOf(Outcome.AlreadyDone.class);
    assertThat(RETRIES).hasValue(before + 2);
  }
}
