package io.github.repeatguard.spring.advice;

import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuarded.OnRepeat;
import io.github.repeatguard.internal.method.GuardedCall;
import io.github.repeatguard.internal.text.Durations;
import java.lang.StackWalker.StackFrame;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.ScheduledMethodRunnable;

/**
 * A {@code @Scheduled} method. One key for each firing chooses the node that runs it, and the
 * method's own key keeps runs from overlapping.
 */
final class ScheduledJob implements Entrance {
  /** How far a node's clock may be behind the first node's, and still find a firing taken. */
  private static final Duration SKEW = Duration.ofHours(1);

  private final BeanMethod method;
  private final PlainMethod plain;
  private final Firings firings;
  private final boolean hasOwnRule;

  private ScheduledJob(BeanMethod method, List<Scheduled> schedules) {
    this.method = method;
    this.plain = new PlainMethod(method);
    this.firings = new Firings(schedules, method::evaluate);
    this.hasOwnRule = method.hasOwnRule();
  }

  /** Returns null for a method that is not scheduled. */
  static @Nullable Entrance of(BeanMethod method) {
    List<Scheduled> schedules =
        method.annotations().stream(Scheduled.class).map(MergedAnnotation::synthesize).toList();
    return schedules.isEmpty() ? null : new ScheduledJob(method, schedules);
  }

  @Override
  public @Nullable Object enter(ProxyMethodInvocation invocation) throws Throwable {
    GuardedCall shared = plain.sharedCall(invocation.getArguments());
    GuardedCall run = hasOwnRule ? shared : shared.with(policy -> policy.withWindow(Duration.ZERO));
    if (!StackWalker.getInstance().walk(this::isCalledByScheduler)) {
      return new SingleCall(() -> run).proceed(invocation);
    }
    GuardedCall fired =
        method.annotation().onRepeat() == OnRepeat.THROW
            ? run
            : run.skipping(repeat -> repeat.isDone() || repeat instanceof Outcome.InProgress);
    Object result =
        takeFiring(run.key()) instanceof Outcome.Repeat<?> taken
            ? fired.answer(taken)
            : new SingleCall(() -> fired).proceed(invocation);
    return result != null ? result : BeanMethod.emptyResultOf(method.method());
  }

  /**
   * A firing is used up before it runs, so no other node repeats one that failed or was cut off.
   */
  private @Nullable Outcome<Void> takeFiring(Key job) {
    Instant now = Instant.now();
    Firings.Firing firing = firings.at(now);
    if (firing == null) {
      return null;
    }
    Duration window = Durations.asTtl(Duration.between(now, firing.end()).plus(SKEW));
    Key key = Key.id(job.operation(), firing.start().toEpochMilli()).scopedBy(job.toString());
    return method
        .guard()
        .with(policy -> policy.withWindow(window).withWaitUpTo(Duration.ZERO))
        .tryRun(key, () -> {});
  }

  /** The scheduler's frame lies right under the proxy's. Reflection's frames are not shown. */
  private boolean isCalledByScheduler(Stream<StackFrame> stack) {
    String above = "";
    for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
      StackFrame frame = frames.next();
      if (frame.getClassName().equals(ScheduledMethodRunnable.class.getName())) {
        return above.equals(method.method().getName());
      }
      above = frame.getMethodName();
    }
    return false;
  }
}
