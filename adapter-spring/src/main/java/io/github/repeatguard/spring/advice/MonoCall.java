package io.github.repeatguard.spring.advice;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.internal.method.GuardedCall;
import java.util.function.Function;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import reactor.core.publisher.Mono;

/**
 * The Mono that one call of a method returns. A subscription takes the key inside all other advice,
 * and settles it outside, when its retries and its own transaction are over.
 *
 * <p>All copies of an invocation share their attributes, so each subscription's own state travels
 * in Reactor's context.
 */
final class MonoCall extends AdvisedCall {
  private final ProxyMethodInvocation invocation;

  /** For advice that drops the context, as one that turns the Mono into a future does. */
  private volatile @Nullable HeldForSubscription latest;

  MonoCall(ProxyMethodInvocation invocation) {
    this.invocation = invocation;
  }

  /** Returns one subscription's way through the advice, which a cancellation does not reach. */
  Mono<Object> run(Supplier<GuardedCall> prepare) {
    HeldForSubscription held = new HeldForSubscription(new SingleCall(prepare));
    latest = held;
    Mono<Object> advised =
        Monos.of(() -> proceed((ProxyMethodInvocation) invocation.invocableClone()))
            .contextWrite(context -> context.put(this, held));
    return Monos.outlasting(
        advised.materialize().delayUntil(ended -> held.settle()).dematerialize());
  }

  @Override
  protected Object runGuarded(RepeatGuard guard, ProxyMethodInvocation method) {
    return withHeld(held -> held.attempt(guard, method));
  }

  @Override
  Object insideRetry(MethodInvocation inner) {
    return withHeld(held -> Monos.restOf(inner).onErrorComplete(failure -> held.refusal() != null));
  }

  @Override
  Object outsideRetry(MethodInvocation inner) {
    return withHeld(
        held ->
            Monos.restOf(inner)
                .switchIfEmpty(Mono.fromSupplier(held::refusal).flatMap(Mono::error)));
  }

  private Mono<Object> withHeld(Function<HeldForSubscription, Mono<Object>> step) {
    return Mono.deferContextual(
        context -> step.apply(requireNonNull(context.getOrDefault(this, latest))));
  }
}
