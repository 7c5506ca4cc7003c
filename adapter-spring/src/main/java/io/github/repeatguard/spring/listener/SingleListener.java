package io.github.repeatguard.spring.listener;

import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuarded.OnRepeat;
import io.github.repeatguard.internal.method.GuardedCall;
import io.github.repeatguard.internal.method.GuardedMethod;
import io.github.repeatguard.spi.UnreadableEntryException;
import io.github.repeatguard.spring.advice.BeanMethod;
import io.github.repeatguard.spring.advice.Entrance;
import io.github.repeatguard.spring.advice.SingleCall;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** A listener that gets one message at a time. */
final class SingleListener implements Entrance {
  private final Method method;
  private final GuardedMethod guarded;
  private final boolean skips;
  private final Source source;
  private final MessageKeys keys;
  private final Waiting waiting;

  SingleListener(BeanMethod method, Source source, MessageKeys keys, Waiting waiting) {
    this.method = method.method();
    this.guarded = new GuardedMethod(method.declaration(), method);
    this.skips = method.annotation().onRepeat() != OnRepeat.THROW;
    this.source = source;
    this.keys = keys;
    this.waiting = waiting;
  }

  @Override
  public @Nullable Object enter(ProxyMethodInvocation invocation) throws Throwable {
    @Nullable Object[] arguments = invocation.getArguments();
    Controls controls = new Controls();
    Waiting.Ending<SingleCall> ending =
        waiting.deliver(
            invocation,
            controls.watch(arguments, method),
            () -> new SingleCall(() -> callOf(arguments), () -> controls.handedBackFrom() >= 0));
    SingleCall call = ending.call();
    if (call.refusal() instanceof RuntimeException refusal
        && (call.hasNoKey()
            || refusal instanceof RepeatException
            || refusal instanceof UnreadableEntryException)) {
      throw source.reject(refusal, arguments);
    } else if (ending.failure() != null) {
      throw ending.failure();
    } else if (!call.ranMethod() && !BeanMethod.returnsStage(method)) {
      // For a stage, the container acknowledges when it completes.
      source.acknowledge(arguments);
    }
    return ending.result();
  }

  private GuardedCall callOf(@Nullable Object[] arguments) {
    GuardedCall call = guarded.call(keys.keyOf(arguments), "").with(Waiting::withoutWait);
    return skips ? call.skipping(Outcome::isDone) : call;
  }
}
