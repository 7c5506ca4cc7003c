package io.github.repeatguard.spring.listener;

import io.github.repeatguard.Key;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded.OnRepeat;
import io.github.repeatguard.internal.method.GuardedMethod;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spring.advice.BeanMethod;
import io.github.repeatguard.spring.advice.Entrance;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** A listener that gets many messages at once, each with a key of its own. */
final class BatchListener implements Entrance {
  private static final System.Logger LOG = System.getLogger(BatchListener.class.getName());

  private final BeanMethod method;
  final Source source;
  final MessageParameters parameters;
  final MessageKeys keys;
  final UnaryOperator<Policy> policy;
  final boolean skips;
  private final Waiting waiting;

  BatchListener(
      BeanMethod method,
      Source source,
      MessageParameters parameters,
      MessageKeys keys,
      Waiting waiting) {
    if (method.annotation().replay() || BeanMethod.returnsStage(method.method())) {
      throw new IllegalArgumentException(
          "a batch's messages have no result of their own to wait for or replay; return void");
    }
    UnaryOperator<Policy> annotated = new GuardedMethod(method.declaration(), method).policy();
    this.method = method;
    this.source = source;
    this.parameters = parameters;
    this.keys = keys;
    this.policy = base -> Waiting.withoutWait(annotated.apply(base));
    this.skips = method.annotation().onRepeat() != OnRepeat.THROW;
    this.waiting = waiting;
  }

  @Override
  public @Nullable Object enter(ProxyMethodInvocation invocation) throws Throwable {
    return deliver(invocation, parameters.messagesIn(invocation.getArguments()).size());
  }

  /** Runs the new messages among the first {@code limit}. */
  private @Nullable Object deliver(ProxyMethodInvocation invocation, int limit) throws Throwable {
    @Nullable Object[] arguments = invocation.getArguments();
    Waiting.Ending<BatchCall> ending =
        waiting.deliver(invocation, arguments, () -> new BatchCall(this, arguments, limit));
    BatchCall call = ending.call();
    Throwable failure = ending.failure();
    int stop = call.stoppedAt();
    if (stop >= 0) {
      finishBeforeStop(invocation, call);
    } else if (failure != null) {
      throw failure;
    }
    call.throwIfRefusedBefore(stop >= 0 ? stop : limit);
    if (failure != null) {
      throw source.blamedBy(failure, call.given()) >= 0 ? source.blaming(stop, failure) : failure;
    } else if (!call.ranMethod() && call.isWhole()) {
      source.acknowledge(arguments);
    }
    return ending.result();
  }

  /**
   * The container takes the messages before a stop for done, but the guard has freed their keys
   * with the rest. If their work stayed they are recorded now, and if it was undone they run again.
   */
  private void finishBeforeStop(ProxyMethodInvocation invocation, BatchCall call) throws Throwable {
    RepeatGuard guard = method.guard().with(policy);
    List<Key> before = call.keysBeforeStop();
    List<Key> done = new ArrayList<>(call.wasCommitted() ? before : List.of());
    Throwable failure = call.methodFailure();
    Predicate<Throwable> keeps = guard.policy().keepOnFailure();
    if (failure != null
        && (keeps.test(failure)
            || (failure.getCause() != null && keeps.test(failure.getCause())))) {
      done.add(call.keyAtStop());
    }
    try {
      var unused = guard.tryRunAll((Key key) -> key, done, won -> {});
    } catch (StoreException e) {
      // Throwing this in place of the method's failure would have them delivered and run again.
      LOG.log(Level.WARNING, "Could not record " + done.size() + " messages as done", e);
    }
    if (call.wasRolledBack() && !before.isEmpty()) {
      var unusedReply = deliver(invocation, call.stoppedAt());
    }
  }
}
