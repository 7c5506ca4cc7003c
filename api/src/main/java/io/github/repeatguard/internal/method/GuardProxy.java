package io.github.repeatguard.internal.method;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies {@link RepeatGuarded} to an interface with a JDK proxy. */
public final class GuardProxy implements InvocationHandler {
  private static final Framework NONE = new Framework() {};
  private static final Object[] NO_ARGUMENTS = {};

  private record Route(Method accessible, @Nullable Function<Object[], GuardedCall> guarded) {}

  private final RepeatGuard guard;
  private final Object target;
  private final Map<Method, Route> routes = new HashMap<>();

  private GuardProxy(RepeatGuard guard, Class<?> type, Object target) {
    this.guard = guard;
    this.target = target;
    for (Method method : type.getMethods()) {
      if (!Modifier.isStatic(method.getModifiers())) {
        method.setAccessible(true);
        Function<Object[], GuardedCall> guarded =
            Declaration.of(target.getClass(), method)
                .map(found -> found.read(() -> callsOf(found)))
                .orElse(null);
        routes.put(method, new Route(method, guarded));
      }
    }
  }

  /** Does the work of {@link RepeatGuard#proxy}. */
  public static <S> S create(RepeatGuard guard, Class<S> type, S target) {
    requireNonNull(target, "target");
    if (!type.isInterface()) {
      throw new IllegalArgumentException(
          type.getName()
              + " is a class, and a proxy needs an interface that the target implements");
    }
    refuseUnreachable(new Hierarchy(target.getClass()));
    GuardProxy handler = new GuardProxy(guard, type, target);
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws Throwable {
    Object[] arguments = given == null ? NO_ARGUMENTS : given;
    Route route = routes.get(method);
    if (route == null) {
      return switch (method.getName()) {
        case "equals" -> proxy == arguments[0];
        case "hashCode" -> System.identityHashCode(proxy);
        default -> target.toString();
      };
    }
    Function<Object[], GuardedCall> guarded = route.guarded();
    return guarded == null
        ? call(route, arguments)
        : guarded.apply(arguments).run(guard, () -> call(route, arguments));
  }

  private @Nullable Object call(Route route, Object[] arguments) throws Throwable {
    try {
      return route.accessible().invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private static Function<Object[], GuardedCall> callsOf(Declaration declaration) {
    if (!declaration.annotation().id().isBlank()) {
      throw new IllegalArgumentException(
          "id is a Spring expression; give a keyStrategy that returns a Key.id");
    }
    GuardedMethod method = new GuardedMethod(declaration, NONE);
    MethodKeys keys = new MethodKeys(declaration, NONE);
    return arguments -> method.call(keys.keyOf(arguments), "");
  }

  private static void refuseUnreachable(Hierarchy hierarchy) {
    for (Method method : hierarchy.methods().toList()) {
      if (method.isAnnotationPresent(RepeatGuarded.class)
          && hierarchy.overrides(method).stream().noneMatch(GuardProxy::isProxied)) {
        throw new IllegalArgumentException(
            "@RepeatGuarded on "
                + method
                + " cannot take effect, since a proxy sees only the methods of an interface");
      }
    }
  }

  private static boolean isProxied(Method method) {
    return method.getDeclaringClass().isInterface()
        && (method.getModifiers() & (Modifier.STATIC | Modifier.PUBLIC)) == Modifier.PUBLIC;
  }
}
