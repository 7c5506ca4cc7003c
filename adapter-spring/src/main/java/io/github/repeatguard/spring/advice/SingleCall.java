package io.github.repeatguard.spring.advice;

import static io.github.repeatguard.internal.thread.Stages.unwrap;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.internal.method.GuardedCall;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.validation.Errors;

/**
 * A call with one key. Spring's methods have ways to fail by returning. The guard is shown such a
 * result as an exception, and the caller gets it unchanged.
 */
public final class SingleCall extends AdvisedCall {
  /** Carries a result that is no success past the guard. */
  @SuppressWarnings("serial") // it never leaves this class
  private static class ReturnedFailure extends RuntimeException {
    private final @Nullable Object result;

    ReturnedFailure(@Nullable Object result) {
      super("The method returned an error", null, false, false);
      this.result = result;
    }
  }

  /** The method turned the request down on purpose, so it left nothing behind. */
  @SuppressWarnings("serial") // as above
  private static final class Declined extends ReturnedFailure {
    Declined(@Nullable Object result) {
      super(result);
    }
  }

  private final BooleanSupplier declined;
  private @Nullable GuardedCall call;
  private @Nullable RuntimeException keyFailure;
  private volatile @Nullable HeldForRetries retries;
  private volatile @Nullable Object failedFuture;

  /**
   * Makes the call's key now. If that fails, the failure is thrown only when the call reaches the
   * guard, since security and validation may have a better answer.
   *
   * @param declined says, once the method has returned, whether it turned the request down
   */
  public SingleCall(Supplier<GuardedCall> prepare, BooleanSupplier declined) {
    this.declined = declined;
    try {
      call =
          prepare
              .get()
              .with(policy -> freeing(freeOnClientError(policy), Declined.class::isInstance));
    } catch (RuntimeException e) {
      keyFailure = e;
    }
  }

  SingleCall(Supplier<GuardedCall> prepare) {
    this(prepare, () -> false);
  }

  /** Returns whether the arguments gave no key, so that no later attempt can run either. */
  public boolean hasNoKey() {
    return keyFailure != null;
  }

  /** Returns the call with its key, or throws why it has none. */
  GuardedCall prepared() {
    if (keyFailure != null) {
      throw keyFailure;
    }
    return requireNonNull(call);
  }

  void holdKeyWith(HeldForRetries holder) {
    retries = holder;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // the future is the result of the method
  protected @Nullable Object runGuarded(RepeatGuard guard, ProxyMethodInvocation method)
      throws Throwable {
    GuardedCall guarded = prepared();
    GuardedCall.Invocation invocation = () -> runAndJudge(method, guarded.returnsStage());
    HeldForRetries holder = retries;
    failedFuture = null;
    Object result;
    try {
      result =
          holder == null
              ? guarded.run(guard, invocation)
              : holder.attempt(guarded, guard, invocation);
    } catch (ReturnedFailure failure) {
      return failure.result;
    } catch (Throwable failure) {
      if (failedFuture == null) {
        throw failure;
      }
      return failedFuture;
    }
    return guarded.returnsStage() && ranMethod() && result instanceof CompletionStage<?> stage
        ? stage.handle(SingleCall::recover)
        : result;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // as above
  private @Nullable Object runAndJudge(ProxyMethodInvocation method, boolean returnsStage)
      throws Throwable {
    Object result = runMethod(method);
    if (result instanceof CompletableFuture<?> future && future.isCompletedExceptionally()) {
      // @Transactional rolls back on a future that has already failed; the guard's fails too late.
      failedFuture = future;
      throw unwrap(future.handle((value, failure) -> failure).join());
    }
    @Nullable Object[] arguments = method.getArguments();
    return returnsStage && result instanceof CompletionStage<?> stage
        ? stage.thenApply(value -> judge(value, arguments))
        : judge(result, arguments);
  }

  /** Returns a result that is a success, and throws any other for {@link #recover} to unpack. */
  @Nullable Object judge(@Nullable Object result, @Nullable Object[] arguments) {
    int status = HttpStatuses.of(result, arguments);
    if (status >= 500) {
      throw new ReturnedFailure(result);
    } else if (status >= 400 || hasBindingErrors(arguments) || declined.getAsBoolean()) {
      throw new Declined(result);
    }
    return result;
  }

  private static boolean hasBindingErrors(@Nullable Object[] arguments) {
    for (Object argument : arguments) {
      if (argument instanceof Errors errors && errors.hasErrors()) {
        return true;
      }
    }
    return false;
  }

  /** A 4xx that is thrown is as deliberate as one that is returned, but may match keepOnFailure. */
  private static Policy freeOnClientError(Policy policy) {
    return policy.withFreeOnFailure(policy.freeOnFailure().or(HttpStatuses::isClientError));
  }

  static @Nullable Object recover(@Nullable Object value, @Nullable Throwable failure) {
    if (failure == null) {
      return value;
    } else if (unwrap(failure) instanceof ReturnedFailure returned) {
      return returned.result;
    }
    throw new CompletionException(unwrap(failure));
  }
}
