package io.github.repeatguard.spring.advice;

import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuard;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * One call on its way from the outermost advice, which made its key, to the innermost, which asks
 * the guard. The advice between may wrap or swallow exceptions, so the call itself remembers what
 * happened when it last reached the guard.
 */
public abstract class AdvisedCall {
  private static final String ATTRIBUTE = AdvisedCall.class.getName();

  // Volatile, because @Async and retries move a call between threads.
  private volatile boolean ranMethod;
  private volatile @Nullable Throwable methodFailure;
  private volatile @Nullable Throwable refusal;

  /** Creates a call that has not started. */
  protected AdvisedCall() {}

  static AdvisedCall of(MethodInvocation invocation) {
    if (((ProxyMethodInvocation) invocation).getUserAttribute(ATTRIBUTE)
        instanceof AdvisedCall call) {
      return call;
    }
    throw new IllegalStateException(
        "@RepeatGuarded on "
            + invocation.getMethod()
            + ": its bean is in a context that lacks RepeatGuardAutoConfiguration; import it");
  }

  /** Passes the remaining advice, and returns what comes back through it. */
  public final @Nullable Object proceed(ProxyMethodInvocation invocation) throws Throwable {
    invocation.setUserAttribute(ATTRIBUTE, this);
    return invocation.proceed();
  }

  /** Returns whether the guard let the method run. */
  public final boolean ranMethod() {
    return ranMethod;
  }

  /** Returns what the method itself threw. */
  public final @Nullable Throwable methodFailure() {
    return methodFailure;
  }

  /** Returns what the guard threw in place of running the method. */
  public final @Nullable Throwable refusal() {
    return refusal;
  }

  /** Asks the guard, and calls {@link #runMethod} if it agrees. */
  protected abstract @Nullable Object runGuarded(RepeatGuard guard, ProxyMethodInvocation method)
      throws Throwable;

  /** Calls the bean's own method. */
  protected final @Nullable Object runMethod(ProxyMethodInvocation method) throws Throwable {
    ranMethod = true;
    try {
      return method.proceed();
    } catch (Throwable failure) {
      methodFailure = failure;
      throw failure;
    }
  }

  /** Returns a policy under which these failures free their key, whatever else it says. */
  protected static Policy freeing(Policy policy, Predicate<Throwable> failures) {
    Policy freeing = policy.withFreeOnFailure(failures.or(policy.freeOnFailure()));
    // Any predicate but the default makes a key that joins a transaction take a lease as well.
    return policy.keepOnFailure().equals(Policy.defaults().keepOnFailure())
        ? freeing
        : freeing.withKeepOnFailure(failures.negate().and(policy.keepOnFailure()));
  }

  /** Is called just inside a retry library's advice, which must not see a refusal. */
  @Nullable Object insideRetry(MethodInvocation invocation) throws Throwable {
    return Retries.eachAttempt(invocation);
  }

  /** Is called just outside that advice, where a refusal is thrown again. */
  @Nullable Object outsideRetry(MethodInvocation invocation) throws Throwable {
    return Retries.allAttempts(invocation);
  }

  final @Nullable Object reachGuard(RepeatGuard guard, ProxyMethodInvocation method)
      throws Throwable {
    ranMethod = false;
    methodFailure = null;
    try {
      return runGuarded(guard, method);
    } catch (Throwable failure) {
      refusal = ranMethod ? null : failure;
      throw failure;
    }
  }
}
