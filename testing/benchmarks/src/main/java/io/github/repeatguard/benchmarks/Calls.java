package io.github.repeatguard.benchmarks;

import io.github.repeatguard.Attempt;
import io.github.repeatguard.Claim;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Calls that fail unless they end as expected, so that nothing is timed by mistake. */
final class Calls {
  private Calls() {}

  /** Returns a plain call on a fresh key. */
  static Callers.Call plain(RepeatGuard guard) {
    return fresh(request -> expect(Outcome.Ran.class, guard.tryRun(request.key(), () -> true)));
  }

  /** Runs so many fresh requests at once. */
  static void batch(RepeatGuard guard, int size) {
    List<Request> requests = Request.from(Request.freshSeries(), size);
    guard
        .tryRunAll(Request::key, requests, fresh -> {})
        .forEach(outcome -> expect(Outcome.Ran.class, outcome));
  }

  interface OnRequest {
    void make(Request request) throws Exception;
  }

  /** Returns a call that gets a request that no round has seen, however often it is used. */
  static Callers.Call fresh(OnRequest call) {
    AtomicLong next = new AtomicLong(Request.freshSeries());
    return number -> call.make(Request.number(next.getAndIncrement()));
  }

  static void expect(Class<?> type, Object outcome) {
    if (!type.isInstance(outcome)) {
      throw new IllegalStateException("Expected " + type.getSimpleName() + " but got " + outcome);
    }
  }

  static <T> Claim<T> claim(Attempt<T> attempt) {
    expect(Claim.class, attempt);
    return (Claim<T>) attempt;
  }

  static void check(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalStateException(otherwise);
    }
  }
}
