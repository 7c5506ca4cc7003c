package io.github.repeatguard.internal.method;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.internal.text.Durations;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A method with {@link RepeatGuarded}, read and checked once. It is thread-safe. */
public final class GuardedMethod {
  private final Framework framework;
  private final MethodKeys keys;
  private final UnaryOperator<Policy> policy;
  private final boolean returnsStage;
  private final @Nullable Codec<Object> codec;

  private GuardedMethod(Declaration declaration, Framework framework) {
    RepeatGuarded annotation = declaration.annotation();
    this.framework = framework;
    Function<Policy, Policy> change =
        Durations.change("window", annotation.window(), Policy::withWindow)
            .andThen(Durations.change("lease", annotation.lease(), Policy::withLease))
            .andThen(Durations.change("waitUpTo", annotation.waitUpTo(), Policy::withWaitUpTo));
    this.policy = change::apply;
    this.returnsStage = isStage(declaration.hierarchy().erase(declaration.returnType()));
    this.keys = new MethodKeys(declaration, framework);
    this.codec = annotation.replay() ? codecFor(declaration) : null;
  }

  /**
   * Reads a method's annotation.
   *
   * @throws IllegalArgumentException if it cannot take effect; the message names the method
   */
  public static GuardedMethod of(Declaration declaration, Framework framework) {
    try {
      return new GuardedMethod(declaration, framework);
    } catch (IllegalArgumentException e) {
      IllegalArgumentException mistake = declaration.mistake(String.valueOf(e.getMessage()));
      mistake.initCause(e);
      throw mistake;
    }
  }

  /** Makes a call's key, on the caller's thread. The call may then run on another. */
  public GuardedCall prepare(@Nullable Object[] arguments) {
    Caller caller = framework.caller();
    String owner = caller == null ? "" : caller.owner();
    Codec<Object> replay = codec != null && owner != null ? codec.ownedBy("@" + owner) : null;
    return new GuardedCall(keys.keyOf(arguments, caller), replay, policy, returnsStage);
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

  @SuppressWarnings("unchecked") // the codec is for the type that the method returns
  private Codec<Object> codecFor(Declaration declaration) {
    Type result = declaration.returnType();
    if (returnsStage) {
      result =
          result instanceof ParameterizedType stage
              ? declaration.hierarchy().resolve(stage.getActualTypeArguments()[0])
              : Object.class;
    }
    // Only null is ever returned for these, and a codec never sees null.
    boolean nothing = result == void.class || result == Void.class;
    Codec<?> found =
        nothing ? Codec.bytes() : framework.codecFor(result, declaration.targetClass());
    if (found == null) {
      throw new IllegalArgumentException(
          "there is no codec to replay a "
              + result.getTypeName()
              + "; return a String, byte[], number, UUID or enum, or call tryRun with a Codec");
    }
    return (Codec<Object>) found;
  }
}
