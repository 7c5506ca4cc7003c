package io.github.repeatguard;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A method with {@link RepeatGuarded}, read and checked once. It is for those who bring the
 * annotation to a framework; applications call {@link RepeatGuard#proxy}. It is thread-safe.
 */
public final class GuardedMethod {
  /** What a framework adds to the annotation. The defaults are those of a plain proxy. */
  public interface Framework {
    /**
     * Returns the codec for a method's result, or null if there is none.
     *
     * @param type the return type, or that of a stage's value
     * @param targetClass the class that gives type variables inside {@code type} their meaning
     */
    default @Nullable Codec<?> codecFor(Type type, Class<?> targetClass) {
      return SimpleCodecs.of(type);
    }

    /** Returns an instance of the annotation's key strategy. */
    default KeyStrategy<?> keyStrategy(Class<? extends KeyStrategy<?>> type) throws Exception {
      var constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor.newInstance();
    }

    /**
     * Returns what counts in the key for an argument: null for plumbing, a digest for an upload.
     */
    default @Nullable Object contentOf(Parameter parameter, @Nullable Object argument) {
      return argument;
    }

    /** Returns who is calling on this thread, or null outside a request. */
    default @Nullable Caller caller() {
      return null;
    }
  }

  /**
   * Whose request a call serves.
   *
   * @param id scopes the key, so it is the same for a request and its repeat
   * @param owner who may get the result again; null if the id is a guess that two people may share
   */
  public record Caller(String id, @Nullable String owner) {}

  /** The call of the method itself. */
  @FunctionalInterface
  public interface Invocation {
    /** Calls the target, and throws what it throws. */
    @Nullable Object proceed() throws Throwable;
  }

  private static final Caller NOBODY = new Caller("", "");

  private final Framework framework;
  private final RepeatGuarded annotation;
  private final String operation;
  private final String signature;
  private final Parameter[] parameters;
  private final int[] counted;
  private final UnaryOperator<Policy> policy;
  private final boolean returnsStage;
  private final @Nullable KeyStrategy<Object> strategy;
  private final @Nullable Codec<Object> codec;

  private GuardedMethod(
      Hierarchy hierarchy, List<Method> overrides, RepeatGuarded annotation, Framework framework) {
    Method method = overrides.get(0);
    Class<?> target = hierarchy.type();
    // The name of a lambda's or a proxy's class differs from one JVM to the next.
    Class<?> named =
        target.isHidden() || Proxy.isProxyClass(target)
            ? overrides.get(overrides.size() - 1).getDeclaringClass()
            : target;
    boolean unnamed = annotation.name().isBlank();
    this.framework = framework;
    this.annotation = annotation;
    this.operation =
        unnamed ? named.getSimpleName() + "." + method.getName() : annotation.name().strip();
    this.signature = unnamed ? describe(named, method) : "";
    this.parameters = method.getParameters();
    this.counted =
        IntStream.range(0, parameters.length)
            .filter(
                i ->
                    overrides.stream()
                        .noneMatch(m -> m.getParameters()[i].isAnnotationPresent(KeyIgnore.class)))
            .toArray();
    Function<Policy, Policy> change =
        Durations.change("window", annotation.window(), Policy::withWindow)
            .andThen(Durations.change("lease", annotation.lease(), Policy::withLease))
            .andThen(Durations.change("waitUpTo", annotation.waitUpTo(), Policy::withWaitUpTo));
    this.policy = change::apply;
    Type returned = hierarchy.resolve(method.getGenericReturnType());
    this.returnsStage = isStage(hierarchy.erase(returned));
    this.strategy = strategyFor(hierarchy, method);
    this.codec = annotation.replay() ? codecFor(hierarchy, returned) : null;
  }

  /**
   * Reads the annotation that applies when {@code method} is called on a {@code targetClass}.
   *
   * @throws IllegalArgumentException if it cannot take effect; the message names the method
   */
  public static Optional<GuardedMethod> of(
      Class<?> targetClass, Method method, Framework framework) {
    Hierarchy hierarchy = new Hierarchy(targetClass);
    List<Method> overrides = hierarchy.overrides(method);
    try {
      return annotationOn(overrides)
          .map(annotation -> new GuardedMethod(hierarchy, overrides, annotation, framework));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "@RepeatGuarded on " + describe(targetClass, method) + ": " + e.getMessage(), e);
    }
  }

  /** Makes a call's key, on the caller's thread. The call may then run on another. */
  public Call prepare(@Nullable Object[] arguments) {
    Caller caller = Objects.requireNonNullElse(framework.caller(), NOBODY);
    Key key = keyOf(arguments);
    if (!caller.equals(NOBODY) && strategy == null && annotation.perCaller()) {
      key = key.scopedBy(caller.id());
    }
    String owner = caller.owner();
    return new Call(key, codec != null && owner != null ? codec.ownedBy("@" + owner) : null);
  }

  /** One call of the method, with its key. */
  public final class Call {
    private final Key key;
    private final @Nullable Codec<Object> replay;

    private Call(Key key, @Nullable Codec<Object> replay) {
      this.key = key;
      this.replay = replay;
    }

    /** Returns the call's key. */
    public Key key() {
      return key;
    }

    /**
     * Returns the method's result or its replay.
     *
     * @throws RepeatException for any other repeat
     * @throws Throwable the very object that the method threw
     */
    @SuppressWarnings("FutureReturnValueIgnored") // the future is the result of the method
    public @Nullable Object run(RepeatGuard guard, Invocation invocation) throws Throwable {
      RepeatGuard view = guard.with(policy);
      Action<Object, RuntimeException> action = () -> proceed(invocation);
      Outcome<Object> outcome =
          replay == null ? view.tryRun(key, action) : view.tryRun(key, replay, action);
      Object result = outcome.orElseThrow();
      if (result instanceof Run.Later<?> later) {
        // It completes once the key is settled, and cancelling it frees nothing.
        return later.settled().thenApply(Outcome::orElseThrow);
      }
      return returnsStage && !outcome.ran() ? CompletableFuture.completedFuture(result) : result;
    }
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // run declares Throwable, and allows null
  private <X extends Throwable> Object proceed(Invocation invocation) throws X {
    try {
      Object result = invocation.proceed();
      return returnsStage && result instanceof CompletionStage<?> stage
          ? new Run.Later<>(stage, new CompletableFuture<>())
          : result;
    } catch (Throwable failure) {
      throw (X) failure;
    }
  }

  @SuppressWarnings("NullAway") // a strategy gets the sole argument as it is, null too
  private Key keyOf(@Nullable Object[] arguments) {
    if (strategy != null) {
      Key key = strategy.keyOf(parameters.length == 1 ? arguments[0] : arguments);
      return requireNonNull(key, () -> "The key strategy of " + operation + " returned null");
    }
    List<@Nullable Object> content = new ArrayList<>(counted.length);
    for (int i : counted) {
      content.add(framework.contentOf(parameters[i], arguments[i]));
    }
    try {
      return Key.of(operation, signature, content);
    } catch (IllegalArgumentException e) {
      String message = String.valueOf(e.getMessage());
      for (int i = 0; i < counted.length; i++) {
        message = message.replace("parts[1][" + i + "]", parameters[counted[i]].getName());
      }
      throw new IllegalArgumentException("In a call of " + operation + ": " + message, e);
    }
  }

  private static Optional<RepeatGuarded> annotationOn(List<Method> overrides) {
    for (Method method : overrides) {
      RepeatGuarded annotation = method.getAnnotation(RepeatGuarded.class);
      if (annotation != null) {
        if ((method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) != 0) {
          throw new IllegalArgumentException("a static or private method cannot be intercepted");
        }
        return Optional.of(annotation);
      }
    }
    return Optional.empty();
  }

  private static boolean isStage(Class<?> returned) {
    if (returned == CompletionStage.class || returned == CompletableFuture.class) {
      return true;
    }
    if (Stream.of(Future.class, CompletionStage.class, Callable.class, Flow.Publisher.class)
        .anyMatch(later -> later.isAssignableFrom(returned))) {
      throw new IllegalArgumentException(
          "the work of a "
              + returned.getSimpleName()
              + " may come after the method has returned; return a CompletableFuture");
    }
    return false;
  }

  @SuppressWarnings("unchecked") // the request type is checked against the parameter below
  private @Nullable KeyStrategy<Object> strategyFor(Hierarchy hierarchy, Method method) {
    if (annotation.keyStrategy().length == 0) {
      return null;
    } else if (annotation.keyStrategy().length > 1) {
      throw new IllegalArgumentException("keyStrategy takes one class");
    }
    Class<? extends KeyStrategy<?>> type = annotation.keyStrategy()[0];
    Class<?> takes = new Hierarchy(type).erase(KeyStrategy.class.getTypeParameters()[0]);
    Class<?> gets =
        parameters.length == 1
            ? SimpleCodecs.boxed(hierarchy.erase(method.getGenericParameterTypes()[0]))
            : Object[].class;
    if (!takes.isAssignableFrom(gets)) {
      throw new IllegalArgumentException(
          String.format(
              "the key strategy %s takes %s, but would get %s",
              type.getName(), takes.getSimpleName(), gets.getSimpleName()));
    }
    try {
      return (KeyStrategy<Object>) framework.keyStrategy(type);
    } catch (Exception e) {
      throw new IllegalArgumentException(
          "cannot create the key strategy "
              + type.getName()
              + "; it needs a constructor with no parameters that does not throw",
          e);
    }
  }

  @SuppressWarnings("unchecked") // the codec is for the type that the method returns
  private Codec<Object> codecFor(Hierarchy hierarchy, Type returned) {
    Type result = returned;
    if (returnsStage) {
      result =
          returned instanceof ParameterizedType stage
              ? hierarchy.resolve(stage.getActualTypeArguments()[0])
              : Object.class;
    }
    // Only null is ever returned for these, and a codec never sees null.
    boolean nothing = result == void.class || result == Void.class;
    Codec<?> found = nothing ? Codec.bytes() : framework.codecFor(result, hierarchy.type());
    if (found == null) {
      throw new IllegalArgumentException(
          "there is no codec to replay a "
              + result.getTypeName()
              + "; return a String, byte[], number, UUID or enum, or call tryRun with a Codec");
    }
    return (Codec<Object>) found;
  }

  private static String describe(Class<?> type, Method method) {
    return Stream.of(method.getParameterTypes())
        .map(Class::getTypeName)
        .collect(joining(",", type.getName() + "." + method.getName() + "(", ")"));
  }
}
