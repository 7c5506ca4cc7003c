package io.github.repeatguard.spring.advice;

import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;

/**
 * The outer half of the advice: makes the key while the call is still on its caller's thread, where
 * the request and its uploads are.
 */
@SuppressWarnings("serial") // Spring's base class is Serializable; this one is never serialized
final class KeyAdvisor extends StaticMethodMatcherPointcutAdvisor {
  private final GuardedClass target;

  KeyAdvisor(GuardedClass target) {
    this.target = target;
    setAdvice((MethodInterceptor) this::invoke);
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return target.guards(method);
  }

  private @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    return target.entranceOf(invocation.getMethod()).enter((ProxyMethodInvocation) invocation);
  }
}
