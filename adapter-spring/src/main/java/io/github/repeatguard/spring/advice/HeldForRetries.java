package io.github.repeatguard.spring.advice;

import static io.github.repeatguard.internal.thread.Stages.unwrap;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.repeatguard.Attempt;
import io.github.repeatguard.Claim;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.Status;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.internal.method.GuardedCall;
import io.github.repeatguard.internal.run.ManagedClaim;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds a call's key from its first attempt to its last.
 *
 * <p>Attempts in transactions must each take the key in their own, so that it commits with their
 * work. A second key, the turn, then keeps duplicates out between the attempts.
 */
final class HeldForRetries {
  // One attempt follows another, though not always on the same thread.
  private volatile @Nullable ManagedClaim<Object> claim;
  private volatile @Nullable Claim<Void> turn;
  private volatile CompletionStage<?> lastAttempt = completedFuture(null);

  @Nullable Object attempt(GuardedCall call, RepeatGuard guard, GuardedCall.Invocation method)
      throws Throwable {
    RepeatGuard view = guard.with(call.policy());
    if (claim == null && (turn != null || Transactional.isActive())) {
      Outcome.Repeat<?> busy = turn == null ? takeTurn(view, call.key()) : null;
      return busy == null ? call.run(guard, method) : call.answer(busy);
    }
    ManagedClaim<Object> held = claim;
    if (held == null) {
      Attempt<Object> attempt = acquire(view, call.key(), call.replay());
      if (attempt instanceof Outcome.Repeat<Object> repeat) {
        return call.answer(repeat);
      }
      held = (ManagedClaim<Object>) attempt;
      claim = held;
    }
    Transactions.Watch watch = held.watchTransactions();
    try (watch) {
      Object result = method.proceed();
      lastAttempt =
          call.returnsStage() && result instanceof CompletionStage<?> stage
              ? stage
              : completedFuture(result);
      return result;
    } catch (Throwable failure) {
      lastAttempt = failedFuture(failure);
      throw failure;
    }
  }

  /** Settles the key as the last attempt ended. A fallback's result is no success. */
  CompletionStage<?> settle() {
    ManagedClaim<Object> held = claim;
    if (held == null) {
      Claim<Void> taken = turn;
      return taken == null ? completedFuture(null) : taken.closeAsync();
    }
    return lastAttempt
        .<CompletionStage<?>>handle(
            (value, failure) ->
                failure == null ? held.completeAsync(value) : held.failAsync(unwrap(failure)))
        .thenCompose(settled -> settled.thenApply(Function.<Object>identity()));
  }

  /** Returns the answer for a call that must not go on to the key, or else null. */
  private Outcome.@Nullable Repeat<?> takeTurn(RepeatGuard view, Key key) {
    Attempt<Void> attempt =
        view.with(policy -> policy.withWindow(Duration.ZERO))
            .tryAcquire(Key.of(key.operation(), "retries", key.toString()));
    if (attempt instanceof Claim<Void> taken) {
      turn = taken;
      return null;
    }
    // Repeats of a settled key pass through the turn too, and must not refuse each other.
    boolean settled =
        view.inspect(key).filter(status -> status.state() != Status.State.RUNNING).isPresent();
    return settled ? null : (Outcome.Repeat<?>) attempt;
  }

  @SuppressWarnings("unchecked") // a claim with no codec ignores its value
  private static Attempt<Object> acquire(RepeatGuard view, Key key, @Nullable Codec<Object> codec) {
    return codec == null
        ? (Attempt<Object>) (Attempt<?>) view.tryAcquire(key)
        : view.tryAcquire(key, codec);
  }
}
