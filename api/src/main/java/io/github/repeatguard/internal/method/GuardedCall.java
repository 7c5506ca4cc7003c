package io.github.repeatguard.internal.method;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.Action;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.internal.run.StageRunner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One call of a guarded method, with its key.
 *
 * @param replay the codec for the result, or for the value of a stage
 * @param policy changes the guard's policy for this call
 * @param skips says which repeats return nothing, where the others throw
 */
public record GuardedCall(
    Key key,
    @Nullable Codec<Object> replay,
    UnaryOperator<Policy> policy,
    boolean returnsStage,
    Predicate<Outcome.Repeat<?>> skips) {

  /** The call of the method itself. */
  @FunctionalInterface
  public interface Invocation {
    /** Calls the target, and throws what it throws. */
    @Nullable Object proceed() throws Throwable;
  }

  /** Returns this call with a further change to its policy. */
  public GuardedCall with(UnaryOperator<Policy> change) {
    return new GuardedCall(
        key, replay, base -> change.apply(policy.apply(base)), returnsStage, skips);
  }

  /** Returns this call with another choice of the repeats to skip. */
  public GuardedCall skipping(Predicate<Outcome.Repeat<?>> repeats) {
    return new GuardedCall(key, replay, policy, returnsStage, repeats);
  }

  /**
   * Returns the method's result, or else the {@linkplain #answer answer} to a repeat.
   *
   * @throws Throwable the very object that the method threw
   */
  public @Nullable Object run(RepeatGuard guard, Invocation invocation) throws Throwable {
    RepeatGuard view = guard.with(policy);
    if (returnsStage) {
      return runStage(view, invocation);
    }
    Action<Object, RuntimeException> action = () -> proceed(invocation);
    Outcome<Object> outcome =
        replay == null ? view.tryRun(key, action) : view.tryRun(key, replay, action);
    return outcome instanceof Outcome.Repeat<?> repeat ? answer(repeat) : outcome.orElseThrow();
  }

  /**
   * Returns a repeat's replay, or nothing if it is skipped.
   *
   * @throws RepeatException for any other repeat
   */
  @SuppressWarnings("FutureReturnValueIgnored") // the future is the result of the method
  public @Nullable Object answer(Outcome.Repeat<?> repeat) {
    Object value =
        repeat instanceof Outcome.Replayed || !skips.test(repeat) ? repeat.orElseThrow() : null;
    return returnsStage ? completedFuture(value) : value;
  }

  /** The result completes once the key is settled, and cancelling it frees nothing. */
  @SuppressWarnings({"unchecked", "FutureReturnValueIgnored"}) // the codec is for the stage's value
  private @Nullable Object runStage(RepeatGuard view, Invocation invocation) {
    Action<CompletionStage<Object>, RuntimeException> start =
        () ->
            proceed(invocation) instanceof CompletionStage<?> stage
                ? (CompletionStage<Object>) stage
                : completedFuture(null);
    CompletableFuture<Outcome<Object>> outcome =
        ((StageRunner) view).tryRunStage(key, replay, start).toCompletableFuture();
    return outcome.isDone()
            && !outcome.isCompletedExceptionally()
            && outcome.join() instanceof Outcome.Repeat<?> repeat
        ? answer(repeat)
        : outcome.thenApply(Outcome::orElseThrow);
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // run declares Throwable, and allows null
  private static <X extends Throwable> Object proceed(Invocation invocation) throws X {
    try {
      return invocation.proceed();
    } catch (Throwable failure) {
      throw (X) failure;
    }
  }
}
