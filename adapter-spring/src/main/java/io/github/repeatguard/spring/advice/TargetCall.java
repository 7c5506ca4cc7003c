package io.github.repeatguard.spring.advice;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.internal.method.GuardedCall;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.validation.Errors;

/**
 * Calls the method under the guard. Spring's methods have ways to fail by returning. The guard is
 * shown such a result as an exception, so that it frees the key, and the caller gets it unchanged.
 */
final class TargetCall implements GuardedCall.Invocation {
  private static final boolean HAS_WEB =
      ClassUtils.isPresent(
          "org.springframework.http.ResponseEntity", TargetCall.class.getClassLoader());

  /** An error response, or the answer to a form that failed validation. */
  @SuppressWarnings("serial") // it never leaves this class
  private static final class Rejection extends RuntimeException {
    private final @Nullable Object result;

    Rejection(@Nullable Object result) {
      super("The method rejected the request", null, false, false);
      this.result = result;
    }
  }

  private final MethodInvocation invocation;
  private @Nullable Object failedFuture;
  private boolean pending;

  TargetCall(MethodInvocation invocation) {
    this.invocation = invocation;
  }

  @Nullable Object under(GuardedCall call, RepeatGuard guard) throws Throwable {
    Object result;
    try {
      result = call.run(guard, this);
    } catch (Rejection rejection) {
      return rejection.result;
    } catch (Throwable failure) {
      if (failedFuture == null) {
        throw failure;
      }
      return failedFuture;
    }
    return pending && result instanceof CompletionStage<?> stage
        ? stage.handle(TargetCall::recover)
        : result;
  }

  @Override
  public @Nullable Object proceed() throws Throwable {
    Object result = invocation.proceed();
    if (result instanceof CompletableFuture<?> future && future.isCompletedExceptionally()) {
      // @Transactional rolls back on a future that has already failed; the guard's fails too late.
      failedFuture = future;
      throw unwrap(future.handle((value, failure) -> failure).join());
    }
    pending =
        result instanceof CompletionStage<?>
            && invocation.getMethod().getReturnType().isAssignableFrom(CompletableFuture.class);
    return pending && result instanceof CompletionStage<?> stage
        ? stage.thenApply(this::accepted)
        : accepted(result);
  }

  private @Nullable Object accepted(@Nullable Object result) {
    for (Object argument : invocation.getArguments()) {
      if (argument instanceof Errors errors && errors.hasErrors()) {
        throw new Rejection(result);
      }
    }
    if (HAS_WEB
        && (result instanceof ProblemDetail
            || (result instanceof ResponseEntity<?> response
                && response.getStatusCode().isError()))) {
      throw new Rejection(result);
    }
    return result;
  }

  private static @Nullable Object recover(@Nullable Object value, @Nullable Throwable failure) {
    if (failure == null) {
      return value;
    } else if (unwrap(failure) instanceof Rejection rejection) {
      return rejection.result;
    }
    throw new CompletionException(unwrap(failure));
  }

  private static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }
}
