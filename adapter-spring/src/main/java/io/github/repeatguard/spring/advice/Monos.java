package io.github.repeatguard.spring.advice;

import io.github.repeatguard.internal.method.GuardedCall;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import reactor.core.publisher.Mono;

/** Turns the steps of an advised call into Monos. To advice, a suspending function returns one. */
final class Monos {
  private Monos() {}

  /** Makes the call on each subscription. Reactor would leave some errors without a signal. */
  static Mono<Object> of(GuardedCall.Invocation call) {
    return Mono.defer(
        () -> {
          try {
            Object result = call.proceed();
            return result instanceof Mono<?> later ? later : Mono.justOrEmpty(result);
          } catch (Throwable failure) {
            return Mono.error(failure);
          }
        });
  }

  /** Passes all the remaining advice on each subscription. Aspects need the call on the thread. */
  static Mono<Object> restOf(MethodInvocation invocation) {
    return of(
        () ->
            ExposeInvocationInterceptor.INSTANCE.invoke(
                ((ProxyMethodInvocation) invocation).invocableClone()));
  }

  /** Returns work that has its subscriber's context, and that a cancellation does not reach. */
  static <T> Mono<T> outlasting(Mono<T> work) {
    return Mono.deferContextual(
        context ->
            Mono.fromFuture(work.contextWrite(context).toFuture(), /* suppressCancel= */ true));
  }

  /**
   * Advice such as {@code @Transactional} proceeds when it is subscribed to. If an aspect around it
   * subscribes twice, Spring finds the advice used up and calls the method, past the guard. So each
   * subscription gets the rest of the advice anew.
   */
  static void deferEachAdviceIn(Advised proxy, GuardedClass target) {
    Advisor defer = Retries.advisor((method, type) -> target.guardsReactive(method), Monos::restOf);
    for (int i = proxy.getAdvisorCount() - 1; i > 0; i--) {
      proxy.addAdvisor(i, defer);
    }
  }
}
