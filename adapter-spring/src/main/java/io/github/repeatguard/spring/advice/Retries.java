package io.github.repeatguard.spring.advice;

import static io.github.repeatguard.internal.thread.Stages.unwrap;

import io.github.repeatguard.internal.type.Supertypes;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiPredicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.aspectj.AbstractAspectJAdvice;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/**
 * Surrounds a retry library's advice, so that it retries the method's failures and never the
 * guard's refusal. Each library catches whatever is thrown at it, so a refusal passes it as an
 * empty result, and is thrown again on the other side.
 */
final class Retries {
  private static final List<String> ANNOTATIONS =
      List.of(
          "org.springframework.resilience.annotation.Retryable",
          "org.springframework.retry.annotation.Retryable",
          "io.github.resilience4j.retry.annotation.Retry");

  private static final Set<String> ADVICE =
      Set.of(
          "org.springframework.resilience.retry.AbstractRetryInterceptor",
          "org.springframework.retry.annotation.AnnotationAwareRetryOperationsInterceptor",
          "io.github.resilience4j.spring6.retry.configure.RetryAspect");

  private Retries() {}

  static boolean isRetry(Advisor advisor) {
    return Supertypes.include(
        advisor.getAdvice() instanceof AbstractAspectJAdvice aspect
            ? aspect.getAspectJAdviceMethod().getDeclaringClass()
            : advisor.getAdvice().getClass(),
        ADVICE);
  }

  /** Adds advice just before the proxy's first retry advice, and just after its last. */
  static void surroundIn(Advised proxy, GuardedClass target) {
    List<Advisor> all = List.of(proxy.getAdvisors());
    List<Advisor> retries = all.stream().filter(Retries::isRetry).toList();
    if (!retries.isEmpty()) {
      BiPredicate<Method, Class<?>> retried =
          (method, type) ->
              target.guards(method) && isRetried(target.implementationOf(method), type);
      int last = all.indexOf(retries.get(retries.size() - 1));
      proxy.addAdvisor(last + 1, advisor(retried, call -> AdvisedCall.of(call).insideRetry(call)));
      proxy.addAdvisor(
          all.indexOf(retries.get(0)),
          advisor(retried, call -> AdvisedCall.of(call).outsideRetry(call)));
    }
  }

  private static boolean isRetried(Method method, Class<?> type) {
    MergedAnnotations onMethod = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
    MergedAnnotations onClass = MergedAnnotations.from(type, SearchStrategy.TYPE_HIERARCHY);
    return ANNOTATIONS.stream()
        .anyMatch(name -> onMethod.isPresent(name) || onClass.isPresent(name));
  }

  static @Nullable Object eachAttempt(MethodInvocation invocation) throws Throwable {
    AdvisedCall call = AdvisedCall.of(invocation);
    try {
      if (call.refusal() == null) {
        return invocation.proceed();
      }
    } catch (Throwable failure) {
      if (call.refusal() == null) {
        throw failure;
      }
    }
    return BeanMethod.emptyResultOf(invocation.getMethod());
  }

  static @Nullable Object allAttempts(MethodInvocation invocation) throws Throwable {
    AdvisedCall call = AdvisedCall.of(invocation);
    HeldForRetries held = new HeldForRetries();
    if (call instanceof SingleCall single) {
      single.holdKeyWith(held);
    }
    CompletionStage<?> later = null;
    try {
      Object result = invocation.proceed();
      Throwable refusal = call.refusal();
      if (refusal != null) {
        throw refusal;
      } else if (result instanceof CompletionStage<?> stage
          && BeanMethod.returnsStage(invocation.getMethod())) {
        later = settleAfter(stage, call, held);
        return later;
      }
      return result;
    } finally {
      if (later == null) {
        var unused = held.settle().toCompletableFuture().join();
      }
    }
  }

  /** Resilience4j makes its further attempts after it has returned a stage. */
  private static CompletionStage<?> settleAfter(
      CompletionStage<?> attempts, AdvisedCall call, HeldForRetries held) {
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    var unused =
        attempts.whenComplete(
            (value, failure) -> {
              Throwable thrown = failure == null ? call.refusal() : unwrap(failure);
              var unusedStage =
                  held.settle()
                      .handle(
                          (settled, ignored) ->
                              thrown == null
                                  ? result.complete(value)
                                  : result.completeExceptionally(thrown));
            });
    return result;
  }

  static Advisor advisor(BiPredicate<Method, Class<?>> applies, MethodInterceptor advice) {
    return new DefaultPointcutAdvisor(
        new StaticMethodMatcherPointcut() {
          @Override
          public boolean matches(Method method, Class<?> targetClass) {
            return applies.test(method, targetClass);
          }
        },
        advice);
  }
}
