package io.github.repeatguard.spring.advice;

import io.github.repeatguard.Codec;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.internal.method.Caller;
import io.github.repeatguard.internal.method.Framework;
import io.github.repeatguard.spring.argument.Arguments;
import io.github.repeatguard.spring.replay.JsonResults;
import io.github.repeatguard.spring.web.Callers;
import io.github.repeatguard.spring.web.Origin;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;

/** What Spring adds to one guarded method. It is created once the application's beans are. */
final class SpringFramework implements Framework {
  private final ConfigurableListableBeanFactory beans;
  private final Callers callers;
  private final Arguments arguments;
  private final JsonResults results;

  /** Whether the method answers web requests. */
  private final boolean handler;

  SpringFramework(ConfigurableListableBeanFactory beans, Method method) {
    this.beans = beans;
    this.callers = Callers.of(beans);
    callers.check(method);
    this.handler =
        MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
            .isPresent("org.springframework.web.bind.annotation.RequestMapping");
    this.arguments = new Arguments(method, handler);
    this.results = new JsonResults(method, handler, beans);
  }

  @Override
  public @Nullable Codec<?> codecFor(Type type, Class<?> targetClass) {
    Codec<?> simple = Framework.super.codecFor(type, targetClass);
    return simple != null
        ? simple
        : results.codecFor(
            ResolvableType.forType(GenericTypeResolver.resolveType(type, targetClass)),
            targetClass);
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
  public @Nullable Caller caller() {
    Origin origin = callers.current();
    return origin == null ? null : origin.caller();
  }
}
