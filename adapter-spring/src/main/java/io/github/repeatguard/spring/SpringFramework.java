package io.github.repeatguard.spring;

import io.github.repeatguard.Codec;
import io.github.repeatguard.GuardedMethod;
import io.github.repeatguard.KeyStrategy;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;

/** What Spring adds to one guarded method. It is created once the application's beans are. */
final class SpringFramework implements GuardedMethod.Framework {
  private final ConfigurableListableBeanFactory beans;
  private final Callers callers;
  private final Arguments arguments;

  SpringFramework(ConfigurableListableBeanFactory beans, Method method) {
    this.beans = beans;
    this.callers =
        beans
            .getBeanProvider(Callers.class)
            .getIfAvailable(() -> Callers.signedIn(beans.getBeanClassLoader()));
    callers.check(method);
    this.arguments = new Arguments(method, beans);
  }

  @Override
  public @Nullable Codec<?> codecFor(Type type, Class<?> targetClass) {
    Codec<?> simple = GuardedMethod.Framework.super.codecFor(type, targetClass);
    return simple != null
        ? simple
        : JsonResults.codecFor(
            ResolvableType.forType(GenericTypeResolver.resolveType(type, targetClass)), beans);
  }

  @Override
  public KeyStrategy<?> keyStrategy(Class<? extends KeyStrategy<?>> type) {
    KeyStrategy<?> bean = beans.getBeanProvider(type).getIfAvailable();
    return bean != null ? bean : beans.createBean(type);
  }

  @Override
  public @Nullable Object contentOf(Parameter parameter, @Nullable Object argument) {
    return arguments.contentOf(parameter, argument);
  }

  @Override
  public GuardedMethod.@Nullable Caller caller() {
    return callers.current();
  }
}
