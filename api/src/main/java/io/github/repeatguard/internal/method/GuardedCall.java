package io.github.repeatguard.internal.method;

import io.github.repeatguard.Action;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.Run;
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
  @SuppressWarnings("FutureReturnValueIgnored") // the future is the result of the method
  private @Nullable Object runStage(RepeatGuard view, Invocation invocation) {
    Outcome<Object> outcome =
        tryRun(
            view,
            () -> {
              Object result = proceed(invocation);
              return result instanceof CompletionStage<?> stage
                  ? new Run.Later<>(stage, new CompletableFuture<>())
                  : result;
            });
    Object result = outcome.orElseThrow();
    if (result instanceof Run.Later<?> later) {
      return later.settled().thenApply(Outcome::orElseThrow);
    }
    return outcome.ran() ? result : CompletableFuture.completedFuture(result);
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
