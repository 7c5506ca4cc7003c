package io.github.repeatguard.spring.advice;

import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;

/**
 * The inner half of the advice: runs a call under the key that {@link KeyAdvisor} made. It is an
 * ordinary advisor bean so that the proxy exists before message listeners take hold of their bean.
 */
@SuppressWarnings("serial") // Spring's base class is Serializable; this one is never serialized
final class GuardAdvisor extends StaticMethodMatcherPointcutAdvisor {
  private final GuardedBeans guarded;

  GuardAdvisor(GuardedBeans guarded) {
    this.guarded = guarded;
    setAdvice((MethodInterceptor) this::invoke);
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return guarded.classOf(targetClass).guards(method);
  }

  private @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    return AdvisedCall.of(invocation)
        .reachGuard(guarded.guard(), (ProxyMethodInvocation) invocation);
  }
}
