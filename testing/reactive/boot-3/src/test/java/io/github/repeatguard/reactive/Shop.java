package io.github.repeatguard.reactive;

import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.RepeatGuarded.OnRepeat;
import io.github.resilience4j.retry.annotation.Retry;
import java.util.function.Supplier;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

/** Guarded methods that do whatever work a test gives them. */
class Shop {
  interface Work extends Supplier<Mono<String>> {}

  @RepeatGuarded(id = "#order", replay = true)
  public Mono<String> pay(String order, @KeyIgnore Work work) {
    return work.get();
  }

  @RepeatGuarded(id = "#order")
  public Mono<String> charge(String order, int cents) {
    return Mono.just("charged");
  }

  @RepeatGuarded(id = "#order", onRepeat = OnRepeat.SKIP)
  public Mono<Void> ship(String order, @KeyIgnore Work work) {
    return work.get().then();
  }

  @RepeatGuarded(id = "#order", replay = true, waitUpTo = "30s")
  public Mono<String> patiently(String order, @KeyIgnore Work work) {
    return work.get();
  }

  @RepeatGuarded(id = "#order", atMostOnce = true)
  public Mono<String> once(String order, @KeyIgnore Work work) {
    return work.get();
  }

  @RepeatGuarded(id = "#order")
  public Mono<Object> anything(String order, @KeyIgnore Object result) {
    return Mono.just(result);
  }

  @PreAuthorize("hasRole('CLERK')")
  @RepeatGuarded(id = "#order", replay = true, perCaller = false)
  public Mono<String> refund(String order, @KeyIgnore Work work) {
    return work.get();
  }

  @Transactional
  @RepeatGuarded(id = "#order", replay = true)
  public Mono<String> book(String order, @KeyIgnore Work work) {
    return work.get();
  }

  @Transactional(noRollbackFor = IllegalStateException.class)
  @RepeatGuarded(id = "#order")
  public Mono<String> bookAnyway(String order, @KeyIgnore Work work) {
    return work.get();
  }

  @Retry(name = "bank")
  @RepeatGuarded(id = "#order")
  public Mono<String> retried(String order, @KeyIgnore Work work) {
    return work.get();
  }

  @Retry(name = "bank")
  @Transactional(noRollbackFor = UnsupportedOperationException.class)
  @RepeatGuarded(id = "#order")
  public Mono<String> bookRetried(String order, @KeyIgnore Work work) {
    return work.get();
  }

  /** An aspect gives this one a time-out, and subscribes once more after any error. */
  @Transactional
  @RepeatGuarded(id = "#order")
  public Mono<String> bookWithAspect(String order, @KeyIgnore Work work) {
    return work.get();
  }

  @Transactional(readOnly = true)
  public Mono<String> reading(Work work) {
    return work.get();
  }

  @Transactional
  public Mono<String> writing(Work work) {
    return work.get();
  }
}
