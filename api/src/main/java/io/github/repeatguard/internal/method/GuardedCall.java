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
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One call of a guarded method, with its key. */
public final class GuardedCall {
  /** The call of the method itself. */
  @FunctionalInterface
  public interface Invocation {
    /** Calls the target, and throws what it throws. */
    @Nullable Object proceed() throws Throwable;
  }

  private final Key key;
  private final @Nullable Codec<Object> replay;
  private final UnaryOperator<Policy> policy;
  private final boolean returnsStage;

  GuardedCall(
      Key key, @Nullable Codec<Object> replay, UnaryOperator<Policy> policy, boolean returnsStage) {
    this.key = key;
    this.replay = replay;
    this.policy = policy;
    this.returnsStage = returnsStage;
  }

  /**
   * Returns the method's result or its replay.
   *
   * @throws RepeatException for any other repeat
   * @throws Throwable the very object that the method threw
   */
  public @Nullable Object run(RepeatGuard guard, Invocation invocation) throws Throwable {
    RepeatGuard view = guard.with(policy);
    return returnsStage
        ? runStage(view, invocation)
        : tryRun(view, () -> proceed(invocation)).orElseThrow();
  }

  /** The result completes once the key is settled, and cancelling it frees nothing. */
  @SuppressWarnings("unchecked") // the codec is for the value of the method's stage
  private CompletableFuture<?> runStage(RepeatGuard view, Invocation invocation) {
    Action<CompletionStage<Object>, RuntimeException> start =
        () ->
            proceed(invocation) instanceof CompletionStage<?> stage
                ? (CompletionStage<Object>) stage
                : completedFuture(null);
    var outcome = ((StageRunner) view).tryRunStage(key, replay, start).toCompletableFuture();
    return outcome.isDone() && !outcome.isCompletedExceptionally()
        ? completedFuture(outcome.join().orElseThrow())
        : outcome.thenApply(Outcome::orElseThrow);
  }

  private Outcome<Object> tryRun(RepeatGuard view, Action<Object, RuntimeException> action) {
    return replay == null ? view.tryRun(key, action) : view.tryRun(key, replay, action);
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
