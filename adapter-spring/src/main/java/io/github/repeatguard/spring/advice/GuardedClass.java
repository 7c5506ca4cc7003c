package io.github.repeatguard.spring.advice;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.internal.method.Declaration;
import io.github.repeatguard.internal.type.Supertypes;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/** The guarded methods of one bean class, each read once. */
final class GuardedClass {
  private static final String COROUTINES = "kotlinx.coroutines.reactor.MonoKt";
  private static final Set<String> LIFECYCLE =
      Set.of("jakarta.annotation.PostConstruct", "jakarta.annotation.PreDestroy");

  private final Class<?> type;
  private final Function<Declaration, Entrance> entrances;

  /** The declarations that have the annotation, in the class and its supertypes. */
  private final List<Method> annotated;

  private final Map<Method, Entrance> resolved = new ConcurrentHashMap<>();

  GuardedClass(Class<?> type, Function<Declaration, Entrance> entrances) {
    this.type = type;
    this.entrances = entrances;
    this.annotated = annotatedIn(type);
    annotated.forEach(this::check);
  }

  boolean hasAnnotation() {
    return !annotated.isEmpty();
  }

  boolean guards(Method method) {
    return annotated.stream().anyMatch(declared -> declared.getName().equals(method.getName()))
        && Declaration.of(type, method).isPresent();
  }

  boolean hasReactiveMethod() {
    return annotated.stream().anyMatch(this::guardsReactive);
  }

  boolean guardsReactive(Method method) {
    return guards(method) && Declaration.of(type, method).orElseThrow().isReactive();
  }

  /** Returns the entrance of a method that this class {@linkplain #guards guards}. */
  Entrance entranceOf(Method method) {
    Entrance known = resolved.get(method);
    if (known == null) {
      // Not computeIfAbsent: this creates beans, which may call guarded methods themselves.
      Declaration declaration = Declaration.of(type, method).orElseThrow();
      known = resolved.get(declaration.method());
      if (known == null) {
        known = declaration.read(() -> entrances.apply(declaration));
        resolved.put(declaration.method(), known);
      }
      resolved.put(method, known);
    }
    return known;
  }

  /** Reads every annotation with the beans that it needs, and throws if one cannot take effect. */
  void resolve() {
    annotated.forEach(this::entranceOf);
  }

  void checkReachableThrough(Advised proxy) {
    for (Method declared : annotated) {
      Method method = implementationOf(declared);
      if (AopUtils.isJdkDynamicProxy(proxy)) {
        if (Stream.of(proxy.getProxiedInterfaces())
            .flatMap(face -> Stream.of(face.getMethods()))
            .noneMatch(offered -> implementationOf(offered).equals(method))) {
          throw refusal(
              method,
              "the bean's proxy has only the methods of its interfaces; declare it in one,"
                  + " or set spring.aop.proxy-target-class=true");
        }
      } else if (Modifier.isFinal(method.getModifiers())) {
        throw refusal(method, "a final method cannot be intercepted; remove final");
      }
    }
  }

  IllegalArgumentException refusal(String reason) {
    return refusal(annotated.get(0), reason);
  }

  private IllegalArgumentException refusal(Method method, String reason) {
    return new IllegalArgumentException(
        "@RepeatGuarded on " + type.getName() + "." + method.getName() + ": " + reason);
  }

  private void check(Method declared) {
    boolean suspends = Declaration.of(type, declared).filter(Declaration::suspends).isPresent();
    Method method = implementationOf(declared);
    int modifiers = method.getModifiers();
    if (ClassUtils.getAllInterfacesForClass(type).length == 0
        && (Modifier.isFinal(type.getModifiers()) || Modifier.isFinal(modifiers))) {
      throw refusal(method, "a final class or method cannot be intercepted; remove final");
    } else if (!Modifier.isPublic(modifiers)
        && !Modifier.isProtected(modifiers)
        && !method.getDeclaringClass().getPackageName().equals(type.getPackageName())) {
      throw refusal(method, "it is private to another package; make it public or protected");
    } else if (Stream.of(method.getAnnotations())
        .anyMatch(annotation -> LIFECYCLE.contains(annotation.annotationType().getName()))) {
      throw refusal(method, "Spring calls lifecycle methods past the proxy; call tryRun in it");
    } else if (suspends && !ClassUtils.isPresent(COROUTINES, type.getClassLoader())) {
      throw refusal(
          method,
          "Spring intercepts a suspending function only with kotlinx-coroutines-reactor; add it");
    }
  }

  Method implementationOf(Method method) {
    return AopUtils.getMostSpecificMethod(method, type);
  }

  private static List<Method> annotatedIn(Class<?> type) {
    List<Method> found = new ArrayList<>();
    for (Class<?> level : Supertypes.of(type)) {
      try {
        Stream.of(level.getDeclaredMethods())
            .filter(m -> !m.isSynthetic() && m.isAnnotationPresent(RepeatGuarded.class))
            .forEach(found::add);
      } catch (NoClassDefFoundError expected) {
        // A library's class may name optional types. Spring cannot proxy such a class either.
      }
    }
    return List.copyOf(found);
  }
}
