package io.github.repeatguard.spring.operations;

import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.event.Span;
import io.micrometer.observation.Observation;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The observation of one call. A handler that throws must not change what becomes of the key. */
final class ObservedCall implements Span {
  final Observation observation;
  private final Key key;
  private final AtomicBoolean ended = new AtomicBoolean();

  ObservedCall(Observation observation, Key key) {
    this.observation = observation;
    this.key = key;
  }

  @Override
  public Scope enter() {
    Observation.Scope scope;
    try {
      scope = observation.openScope();
    } catch (RuntimeException e) {
      warn(key, e);
      return Span.NONE.enter();
    }
    return () -> shielded(scope::close);
  }

  @Override
  public void end(Outcome<?> outcome) {
    // In a transaction, the span ends before anybody knows whether the success is confirmed.
    stop(outcome instanceof Outcome.Ran ? "ran" : Metrics.nameOf(outcome), null);
  }

  @Override
  public void fail(@Nullable Throwable failure) {
    stop(Metrics.FAILED, failure);
  }

  @Override
  public void release() {
    stop("released", null);
  }

  static void warn(Key key, RuntimeException failure) {
    Log.warn("Could not observe the call of " + key.reference(), failure);
  }

  private void stop(String outcome, @Nullable Throwable failure) {
    if (!ended.getAndSet(true)) {
      if (failure != null) {
        shielded(() -> observation.error(failure));
      }
      shielded(observation.lowCardinalityKeyValue("outcome", outcome)::stop);
    }
  }

  private void shielded(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      warn(key, e);
    }
  }
}
