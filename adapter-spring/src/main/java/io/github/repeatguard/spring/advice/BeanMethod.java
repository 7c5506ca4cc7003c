package io.github.repeatguard.spring.advice;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Codec;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.internal.method.Declaration;
import io.github.repeatguard.internal.method.Framework;
import io.github.repeatguard.internal.type.Supertypes;
import io.github.repeatguard.spring.argument.Arguments;
import io.github.repeatguard.spring.replay.JsonResults;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.core.env.Environment;

/** A guarded method, and what its application context adds to it. */
public final class BeanMethod implements Framework {
  private static final String WEB = "org.springframework.web.bind.annotation.";
  private static final Set<String> OUTPUTS =
      Set.of(
          "jakarta.servlet.ServletResponse",
          "java.io.OutputStream",
          "java.io.Writer",
          "org.springframework.http.server.reactive.ServerHttpResponse",
          "org.springframework.web.server.ServerWebExchange");

  private final Declaration declaration;
  private final ConfigurableListableBeanFactory beans;
  private final Supplier<RepeatGuard> guard;
  private final boolean isHandler;
  private final Arguments arguments;
  private final JsonResults results;

  BeanMethod(
      Declaration declaration, ConfigurableListableBeanFactory beans, Supplier<RepeatGuard> guard) {
    this.declaration = declaration;
    this.beans = beans;
    this.guard = guard;
    this.isHandler = annotations().isPresent(WEB + "RequestMapping");
    this.arguments = new Arguments(method(), isHandler);
    this.results = new JsonResults(method(), isHandler, beans);
  }

  /** Returns whether a method's result is a stage that the guard follows. */
  public static boolean returnsStage(Method method) {
    Class<?> type = method.getReturnType();
    return type == CompletionStage.class || type == CompletableFuture.class;
  }

  /** Returns what a proxy can give for a call that did not run: null, zero or an empty stage. */
  @SuppressWarnings("FutureReturnValueIgnored") // the future is the result of the method
  static @Nullable Object emptyResultOf(Method method) {
    Class<?> type = method.getReturnType();
    if (returnsStage(method)) {
      return CompletableFuture.completedFuture(null);
    }
    return type.isPrimitive() && type != void.class
        ? Array.get(Array.newInstance(type, 1), 0)
        : null;
  }

  /** Returns the method with those that it overrides. */
  public Declaration declaration() {
    return declaration;
  }

  /** Returns the method that runs. */
  public Method method() {
    return declaration.method();
  }

  /** Returns its annotation. */
  public RepeatGuarded annotation() {
    return declaration.annotation();
  }

  /** Returns its context's beans. */
  public ConfigurableListableBeanFactory beans() {
    return beans;
  }

  /** Returns its context's guard. */
  public RepeatGuard guard() {
    return guard.get();
  }

  /** Returns the annotations on the method, and on those that it overrides. */
  public MergedAnnotations annotations() {
    return MergedAnnotations.from(method(), SearchStrategy.TYPE_HIERARCHY);
  }

  /** Returns the annotations on the bean's class and its supertypes. */
  public MergedAnnotations classAnnotations() {
    return MergedAnnotations.from(declaration.targetClass(), SearchStrategy.TYPE_HIERARCHY);
  }

  /** Returns a parameter's type, with the bean's class filling in type variables. */
  public ResolvableType parameterType(int index) {
    return ResolvableType.forMethodParameter(method(), index, declaration.targetClass());
  }

  /** Returns whether the annotation has an id, a key strategy or a window. */
  public boolean hasOwnRule() {
    return !resolve(annotation().id()).isBlank()
        || annotation().keyStrategy().length > 0
        || !resolve(annotation().window()).isBlank();
  }

  /** Returns whether it handles requests, and needs no model or servlet response to answer them. */
  boolean returnsWholeResponse() {
    Class<?> value = declaration.valueClass();
    return isHandler
        && (annotations().isPresent(WEB + "ResponseBody")
            || classAnnotations().isPresent(WEB + "ResponseBody")
            || Supertypes.include(value, Set.of("org.springframework.http.HttpEntity")))
        && (!declaration.returnsNothing()
            || Stream.of(method().getParameterTypes())
                .noneMatch(type -> Supertypes.include(type, OUTPUTS)));
  }

  /** Returns the parameters by name and by position, as an {@code id} may refer to them. */
  public Map<String, IdExpression.Variable> variables() {
    String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method());
    Map<String, IdExpression.Variable> variables = new LinkedHashMap<>();
    for (int i = 0; i < method().getParameterCount(); i++) {
      IdExpression.Variable variable = new IdExpression.Variable(i, parameterType(i));
      if (names != null && i < names.length) {
        variables.put(names[i], variable);
      }
      variables.putIfAbsent("p" + i, variable);
      variables.putIfAbsent("a" + i, variable);
    }
    return variables;
  }

  /** Returns the annotation's {@code id}, or null if it has none. */
  public @Nullable IdExpression id(Map<String, IdExpression.Variable> variables) {
    String text = resolve(annotation().id()).strip();
    if (!text.isEmpty() && annotation().keyStrategy().length > 0) {
      throw new IllegalArgumentException("id and keyStrategy each make the key; remove one");
    }
    return text.isEmpty() ? null : new IdExpression(text, variables, beans);
  }

  /** Reads an attribute of one of Spring's annotations, with its placeholders and expressions. */
  public String evaluate(String attribute) {
    String value = new EmbeddedValueResolver(beans).resolveStringValue(attribute);
    return value == null ? "" : value.strip();
  }

  @Override
  public boolean subscribes() {
    return true;
  }

  @Override
  public String resolve(String attribute) {
    if (!attribute.contains("${")) {
      return attribute;
    }
    String resolved = beans.resolveEmbeddedValue(attribute);
    // Without a configurer bean, Spring leaves an unknown placeholder as text.
    return beans.getBean(Environment.class).resolveRequiredPlaceholders(requireNonNull(resolved));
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
}
