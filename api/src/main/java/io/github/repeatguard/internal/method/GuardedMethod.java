package io.github.repeatguard.internal.method;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.RepeatGuarded.OnRepeat;
import io.github.repeatguard.internal.run.LaterWork;
import io.github.repeatguard.internal.text.Durations;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How the calls of a method with {@link RepeatGuarded} run, whatever their keys are. */
public final class GuardedMethod {
  private final Declaration declaration;
  private final Framework framework;
  private final UnaryOperator<Policy> policy;
  private final boolean returnsStage;
  private final boolean skips;
  private final @Nullable Codec<Object> codec;

  /**
   * Reads the annotation.
   *
   * @throws IllegalArgumentException if it cannot take effect
   */
  public GuardedMethod(Declaration declaration, Framework framework) {
    this(declaration, framework, declaration.annotation().replay());
  }

  private GuardedMethod(Declaration declaration, Framework framework, boolean replay) {
    RepeatGuarded annotation = declaration.annotation();
    this.declaration = declaration;
    this.framework = framework;
    Function<Policy, Policy> change =
        Durations.change("window", framework.resolve(annotation.window()), Policy::withWindow)
            .andThen(
                Durations.change("lease", framework.resolve(annotation.lease()), Policy::withLease))
            .andThen(
                Durations.change(
                    "waitUpTo", framework.resolve(annotation.waitUpTo()), Policy::withWaitUpTo))
            .andThen(given -> annotation.atMostOnce() ? given.withAtMostOnce(true) : given);
    this.policy = change::apply;
    this.returnsStage = declaration.returnsStage();
    refuseLaterWork();
    this.skips = annotation.onRepeat() == OnRepeat.SKIP;
    if (skips && !declaration.returnsNothing()) {
      throw new IllegalArgumentException(
          "a skipped call has nothing to return; make the method void, or set replay = true in"
              + " place of onRepeat = SKIP");
    }
    this.codec = replay ? codec() : null;
  }

  /** Returns this method with replay, if its result has a codec, and otherwise as it is. */
  public GuardedMethod replayingIfPossible() {
    try {
      return new GuardedMethod(declaration, framework, true);
    } catch (IllegalArgumentException noCodec) {
      return this;
    }
  }

  /** Returns the annotation's changes to a guard's policy. */
  public UnaryOperator<Policy> policy() {
    return policy;
  }

  /**
   * Returns a call with this key.
   *
   * @param owner who may get the result again: empty outside a request, null if nobody may
   */
  public GuardedCall call(Key key, @Nullable String owner) {
    Codec<Object> replay = codec != null && owner != null ? codec.ownedBy("@" + owner) : null;
    return new GuardedCall(key, replay, policy, returnsStage, repeat -> skips && repeat.isDone());
  }

  private void refuseLaterWork() {
    if (declaration.isReactive() && !framework.subscribes()) {
      throw new IllegalArgumentException(
          "only the Spring starter follows the work of a Mono or a suspending function; return a"
              + " CompletableFuture, or hold the key with tryAcquireAsync");
    }
    Class<?> value = declaration.valueClass();
    // The engine follows a stage inside a stage, and no other result inside a result.
    String later =
        !returnsStage && LaterWork.kindOf(value) != LaterWork.Kind.NONE
            ? value.getSimpleName()
            : lazyTypeIn(declaration.valueType());
    if (later != null) {
      throw new IllegalArgumentException(
          "the work of a "
              + later
              + " may come after the method has returned; return a CompletableFuture, or hold the"
              + " key with tryAcquire");
    }
  }

  private @Nullable String lazyTypeIn(Type result) {
    Class<?> type = declaration.hierarchy().erase(result);
    if (LaterWork.kindOf(type) == LaterWork.Kind.LAZY) {
      return type.getSimpleName();
    }
    return LaterWork.isWrapper(type) && result instanceof ParameterizedType
        ? lazyTypeIn(declaration.firstArgumentOf(result))
        : null;
  }

  @SuppressWarnings("unchecked") // the codec is for the type that the method returns
  private Codec<Object> codec() {
    // A codec never sees null, so any will do for a method that returns nothing.
    Codec<?> found =
        declaration.returnsNothing()
            ? Codec.bytes()
            : framework.codecFor(declaration.valueType(), declaration.targetClass());
    if (found == null) {
      throw new IllegalArgumentException(
          "there is no codec to replay a "
              + declaration.valueType().getTypeName()
              + "; return a String, byte[], number, UUID or enum, or call tryRun with a Codec");
    }
    return (Codec<Object>) found;
  }
}
