package io.github.repeatguard.internal.method;

import static java.util.stream.Collectors.joining;

import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.RepeatGuarded;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A method with {@link RepeatGuarded} as one class has it, with all the methods it overrides. */
public final class Declaration {
  private static final String MONO = "reactor.core.publisher.Mono";
  private static final String CONTINUATION = "kotlin.coroutines.Continuation";
  private static final Set<String> NOTHING = Set.of("void", "java.lang.Void", "kotlin.Unit");

  private final Hierarchy hierarchy;
  private final List<Method> overrides;
  private final RepeatGuarded annotation;

  private Declaration(Hierarchy hierarchy, List<Method> overrides, RepeatGuarded annotation) {
    this.hierarchy = hierarchy;
    this.overrides = overrides;
    this.annotation = annotation;
  }

  /**
   * Finds the annotation that applies when {@code method} is called on a {@code targetClass}.
   *
   * @throws IllegalArgumentException if it stands on a static or private method
   */
  public static Optional<Declaration> of(Class<?> targetClass, Method method) {
    Hierarchy hierarchy = new Hierarchy(targetClass);
    List<Method> overrides = hierarchy.overrides(method);
    for (Method declared : overrides) {
      RepeatGuarded annotation = declared.getAnnotation(RepeatGuarded.class);
      if (annotation != null) {
        Declaration found = new Declaration(hierarchy, overrides, annotation);
        if ((declared.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) != 0) {
          throw found.mistake("a static or private method cannot be intercepted");
        }
        return Optional.of(found);
      }
    }
    return Optional.empty();
  }

  /** Returns the nearest annotation. */
  public RepeatGuarded annotation() {
    return annotation;
  }

  /** Returns the method that runs. */
  public Method method() {
    return overrides.get(0);
  }

  /** Returns the class that the method is called on. */
  public Class<?> targetClass() {
    return hierarchy.type();
  }

  /** Returns whether the method returns a {@code Mono}, or is a suspending function. */
  public boolean isReactive() {
    return suspends() || hierarchy.erase(returnType()).getName().equals(MONO);
  }

  /** Returns whether it is Kotlin's, with a last parameter that is no part of the request. */
  public boolean suspends() {
    Class<?>[] types = method().getParameterTypes();
    return types.length > 0 && types[types.length - 1].getName().equals(CONTINUATION);
  }

  /** Returns whether the method's result, or else the value that comes later, is void. */
  public boolean returnsNothing() {
    return NOTHING.contains(valueType().getTypeName());
  }

  /** Returns the class of the method's result, or else of the value that comes later. */
  public Class<?> valueClass() {
    return hierarchy.erase(valueType());
  }

  /** Returns an exception that names the method, and says why its annotation cannot take effect. */
  private IllegalArgumentException mistake(String reason) {
    return new IllegalArgumentException(
        "@RepeatGuarded on " + signatureIn(targetClass()) + ": " + reason);
  }

  /** Returns what {@code reader} makes of the annotation, and names the method if it objects. */
  public <T> T read(Supplier<T> reader) {
    try {
      return reader.get();
    } catch (IllegalArgumentException e) {
      IllegalArgumentException mistake = mistake(String.valueOf(e.getMessage()));
      mistake.initCause(e);
      throw mistake;
    }
  }

  Hierarchy hierarchy() {
    return hierarchy;
  }

  Type returnType() {
    return hierarchy.resolve(written().getGenericReturnType());
  }

  boolean returnsStage() {
    Class<?> returned = hierarchy.erase(returnType());
    return returned == CompletionStage.class || returned == CompletableFuture.class;
  }

  Type valueType() {
    if (suspends()) {
      Type value = firstArgumentOf(written().getGenericParameterTypes()[parameterCount()]);
      return value instanceof WildcardType any && any.getLowerBounds().length > 0
          ? hierarchy.resolve(any.getLowerBounds()[0])
          : value;
    }
    return returnsStage() || isReactive() ? firstArgumentOf(returnType()) : returnType();
  }

  Type firstArgumentOf(Type type) {
    return type instanceof ParameterizedType generic
        ? hierarchy.resolve(generic.getActualTypeArguments()[0])
        : Object.class;
  }

  /** Returns the number of parameters in the method's source. */
  int parameterCount() {
    return method().getParameterCount() - (suspends() ? 1 : 0);
  }

  boolean ignores(int parameter) {
    return overrides.stream()
        .anyMatch(method -> method.getParameters()[parameter].isAnnotationPresent(KeyIgnore.class));
  }

  /** Returns the operation of a method whose annotation gives no name. */
  String shortName() {
    return namedClass().getSimpleName() + "." + method().getName();
  }

  /** Tells apart the methods that have the same short name. */
  String signature() {
    return signatureIn(namedClass());
  }

  private Class<?> namedClass() {
    return isGenerated() ? written().getDeclaringClass() : targetClass();
  }

  private Method written() {
    return isGenerated() ? overrides.get(overrides.size() - 1) : method();
  }

  /** A lambda's or a proxy's class has no generic types, and another name in each JVM. */
  private boolean isGenerated() {
    return targetClass().isHidden() || Proxy.isProxyClass(targetClass());
  }

  private String signatureIn(Class<?> type) {
    return Stream.of(method().getParameterTypes())
        .map(Class::getTypeName)
        .collect(joining(",", type.getName() + "." + method().getName() + "(", ")"));
  }
}
