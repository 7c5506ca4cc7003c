package io.github.repeatguard.spring.listener;

import io.github.repeatguard.Outcome;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.internal.type.Supertypes;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import io.github.repeatguard.spring.advice.AdvisedCall;
import io.github.repeatguard.spring.advice.BeanMethod;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.NestedRuntimeException;
import org.springframework.util.ClassUtils;

/**
 * Holds a delivery back while its key is in progress or the store is down. A container's error
 * handler would give up on it after a few tries. The wait is outside the method's transaction, so
 * it holds no connection.
 */
final class Waiting {
  private static final System.Logger LOG = System.getLogger(Waiting.class.getName());
  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final long LONGEST_PAUSE_MILLIS = 500;

  /** The last pass through the advice, and what it returned or threw. */
  record Ending<C extends AdvisedCall>(
      C call, @Nullable Object result, @Nullable Throwable failure) {}

  private final String name;
  private final Source source;
  private final Supplier<RepeatGuard> guard;

  Waiting(BeanMethod method, Source source) {
    this.name = ClassUtils.getQualifiedMethodName(method.method());
    this.source = source;
    this.guard = method::guard;
  }

  /** The guard's own wait could neither keep the consumer alive nor notice that it stops. */
  static Policy withoutWait(Policy policy) {
    return policy.withWaitUpTo(Duration.ZERO);
  }

  /** Sends new calls through the advice until one has nothing to wait for. */
  <C extends AdvisedCall> Ending<C> deliver(
      ProxyMethodInvocation invocation, @Nullable Object[] arguments, Supplier<C> calls) {
    long pause = FIRST_PAUSE_MILLIS;
    Level level = Level.WARNING;
    while (true) {
      Ending<C> ending = pass(invocation, arguments, calls.get());
      Throwable obstacle =
          ending.call().refusal() != null ? ending.call().refusal() : ending.failure();
      if (ending.call().refusal() instanceof RepeatException repeat
          && repeat.outcome() instanceof Outcome.InProgress) {
        pause = pause(pause);
      } else if (obstacle != null && isOutage(ending.call(), obstacle)) {
        LOG.log(
            level,
            name + " waits with its message until its database or the guard's store answers",
            obstacle);
        level = Level.DEBUG;
        do {
          pause = pause(pause);
        } while (!storeAnswers());
      } else {
        return ending;
      }
    }
  }

  private static <C extends AdvisedCall> Ending<C> pass(
      ProxyMethodInvocation invocation, @Nullable Object[] arguments, C call) {
    try {
      ProxyMethodInvocation copy = (ProxyMethodInvocation) invocation.invocableClone(arguments);
      return new Ending<>(call, call.proceed(copy), null);
    } catch (Throwable failure) {
      return new Ending<>(call, null, failure);
    }
  }

  /**
   * The store may also fail at a commit. And when it is the application's database, it is the
   * transaction that fails, with an exception of Spring's.
   */
  private boolean isOutage(AdvisedCall call, Throwable failure) {
    boolean fromStore =
        failure instanceof StoreException && !(failure instanceof UnreadableEntryException);
    if (call.methodFailure() != null) {
      return fromStore && !storeAnswers();
    }
    return fromStore || (call.refusal() == null && (gotNoConnection(failure) || !storeAnswers()));
  }

  /** After an outage, the application's pool may take longer to reconnect than the guard's. */
  private static boolean gotNoConnection(Throwable failure) {
    return Supertypes.include(
            failure.getClass(),
            Set.of("org.springframework.transaction.CannotCreateTransactionException"))
        && failure instanceof NestedRuntimeException nested
        && nested.contains(SQLException.class);
  }

  private boolean storeAnswers() {
    try {
      guard.get().ping();
      return true;
    } catch (StoreException down) {
      return false;
    }
  }

  /** Returns the length of the next pause. They vary, so that two consumers do not stay in step. */
  private long pause(long millis) {
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(millis / 2, millis));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (Thread.currentThread().isInterrupted() || source.isStopping()) {
      throw source.giveBack(name + " stops while its message has to wait; the broker keeps it");
    }
    source.keepAlive();
    return Math.min(millis * 2, LONGEST_PAUSE_MILLIS);
  }
}
