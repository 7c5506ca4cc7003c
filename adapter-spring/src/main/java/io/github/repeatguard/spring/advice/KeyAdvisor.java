package io.github.repeatguard.spring.advice;

import io.github.repeatguard.internal.method.GuardedCall;
import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;

/**
 * The outer half of the advice: makes the key while the call is still on its caller's thread, where
 * the request and its uploads are. It never touches the store.
 */
@SuppressWarnings("serial") // Spring's base class is Serializable; this one is never serialized
final class KeyAdvisor extends StaticMethodMatcherPointcutAdvisor {
  private static final String CALL = KeyAdvisor.class.getName();

  private final GuardedClass target;

  KeyAdvisor(GuardedClass target) {
    this.target = target;
    setAdvice((MethodInterceptor) this::invoke);
  }

  /** Returns the call that was prepared for an invocation, or throws what kept it from a key. */
  static GuardedCall callOf(MethodInvocation invocation) {
    Object prepared = ((ProxyMethodInvocation) invocation).getUserAttribute(CALL);
    if (prepared instanceof RuntimeException failure) {
      throw failure;
    } else if (prepared == null) {
      throw new IllegalStateException(
          "@RepeatGuarded on "
              + invocation.getMethod()
              + ": its bean is in a context that lacks RepeatGuardAutoConfiguration; import it");
    }
    return (GuardedCall) prepared;
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return target.guards(method);
  }

  private @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    Object prepared;
    try {
      prepared = target.method(invocation.getMethod()).prepare(invocation.getArguments());
    } catch (RuntimeException failure) {
      // Security and validation have their say first, and may have a better answer.
      prepared = failure;
    }
    ((ProxyMethodInvocation) invocation).setUserAttribute(CALL, prepared);
    return invocation.proceed();
  }
}
