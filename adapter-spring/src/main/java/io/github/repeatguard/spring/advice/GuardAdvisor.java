package io.github.repeatguard.spring.advice;

import io.github.repeatguard.RepeatGuard;
import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.function.SingletonSupplier;

/**
 * The inner half of the advice: runs a call under the key that {@link KeyAdvisor} made. It is an
 * ordinary advisor bean so that the proxy exists before message listeners take hold of their bean.
 */
@SuppressWarnings("serial") // Spring's base class is Serializable; this one is never serialized
final class GuardAdvisor extends StaticMethodMatcherPointcutAdvisor {
  private final GuardedBeans guarded;
  private final Supplier<RepeatGuard> guard;

  GuardAdvisor(GuardedBeans guarded, ObjectProvider<RepeatGuard> guard) {
    this.guarded = guarded;
    this.guard = SingletonSupplier.of(guard::getObject);
    setAdvice((MethodInterceptor) this::invoke);
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return guarded.classOf(targetClass).guards(method);
  }

  private @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    return new TargetCall(invocation).under(KeyAdvisor.callOf(invocation), guard.get());
  }
}
