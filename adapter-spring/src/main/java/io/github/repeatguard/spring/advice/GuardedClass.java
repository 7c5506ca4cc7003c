package io.github.repeatguard.spring.advice;

import io.github.repeatguard.Codec;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.internal.method.Declaration;
import io.github.repeatguard.internal.method.Framework;
import io.github.repeatguard.internal.method.GuardedMethod;
import io.github.repeatguard.internal.type.Supertypes;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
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
  /** Finds the annotation without asking for beans, which may not exist yet. */
  private static final Framework WITHOUT_BEANS =
      new Framework() {
        @Override
        public Codec<?> codecFor(Type type, Class<?> targetClass) {
          return Codec.bytes();
        }

        @Override
        public KeyStrategy<?> keyStrategy(Class<? extends KeyStrategy<?>> type) {
          return KeyStrategy.content("unused");
        }
      };

  private static final Set<String> LIFECYCLE =
      Set.of("jakarta.annotation.PostConstruct", "jakarta.annotation.PreDestroy");

  private final Class<?> type;
  private final Function<Method, Framework> framework;

  /** The declarations that have the annotation, in the class and its supertypes. */
  private final List<Method> annotated;

  private final Map<Method, GuardedMethod> resolved = new ConcurrentHashMap<>();

  GuardedClass(Class<?> type, Function<Method, Framework> framework) {
    this.type = type;
    this.framework = framework;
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

  /** Returns a method that this class {@linkplain #guards guards}. */
  GuardedMethod method(Method method) {
    GuardedMethod known = resolved.get(method);
    if (known == null) {
      // Not computeIfAbsent: this creates beans, which may call guarded methods themselves.
      known =
          GuardedMethod.of(
              Declaration.of(type, method).orElseThrow(),
              framework.apply(implementationOf(method)));
      resolved.put(method, known);
    }
    return known;
  }

  /** Looks up every method's codec and key strategy, and throws if one is missing. */
  void resolve() {
    annotated.forEach(this::method);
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
    var unused = GuardedMethod.of(Declaration.of(type, declared).orElseThrow(), WITHOUT_BEANS);
    Method method = implementationOf(declared);
    int modifiers = method.getModifiers();
    String later = LaterWork.in(method, type);
    if (later != null) {
      throw refusal(
          method,
          "the work of a "
              + later
              + " may come after the method has returned; return a CompletableFuture, or hold the"
              + " key with tryAcquire");
    } else if (ClassUtils.getAllInterfacesForClass(type).length == 0
        && (Modifier.isFinal(type.getModifiers()) || Modifier.isFinal(modifiers))) {
      throw refusal(method, "a final class or method cannot be intercepted; remove final");
    } else if (!Modifier.isPublic(modifiers)
        && !Modifier.isProtected(modifiers)
        && !method.getDeclaringClass().getPackageName().equals(type.getPackageName())) {
      throw refusal(method, "it is private to another package; make it public or protected");
    } else if (Stream.of(method.getAnnotations())
        .anyMatch(annotation -> LIFECYCLE.contains(annotation.annotationType().getName()))) {
      throw refusal(method, "Spring calls lifecycle methods past the proxy; call tryRun in it");
    }
  }

  private Method implementationOf(Method method) {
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
