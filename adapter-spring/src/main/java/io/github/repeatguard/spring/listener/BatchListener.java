package io.github.repeatguard.spring.listener;

import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuarded.OnRepeat;
import io.github.repeatguard.internal.method.GuardedMethod;
import io.github.repeatguard.spring.advice.BeanMethod;
import io.github.repeatguard.spring.advice.Entrance;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** A listener that gets many messages at once, each with a key of its own. */
final class BatchListener implements Entrance {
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
    if (call.lostWorkBeforeStop()) {
      // The container takes the messages before a stop for done, and will not deliver them again.
      var unusedReply = deliver(invocation, stop);
    } else if (stop < 0 && failure != null) {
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
}
