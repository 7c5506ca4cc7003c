package io.github.repeatguard.tck;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;

/** Knows what is being asked of a provider, so that a hang is reported with its own stack. */
final class Watchdog {
  /** A call that takes this long has hung, however busy the machine is. */
  static final Duration CALL_LIMIT = Duration.ofSeconds(25);

  /** Starting or closing a store's client can be heavy work. */
  static final Duration CLIENT_LIMIT = Duration.ofSeconds(90);

  private static final int FRAMES_SHOWN = 25;

  private record Pending(Thread thread, Object what, Duration limit, long deadline) {}

  private final Set<Pending> pending = ConcurrentHashMap.newKeySet();

  /**
   * Notes that this thread begins something.
   *
   * @param what names it in a message, by its {@code toString}
   * @return what to run once it has ended
   */
  Runnable begin(Object what, Duration limit) {
    Pending begun = new Pending(Thread.currentThread(), what, limit, Time.after(limit));
    pending.add(begun);
    return () -> pending.remove(begun);
  }

  <T> T watch(String what, Duration limit, Callable<T> work) throws Exception {
    Runnable ended = begin(what, limit);
    try {
      return work.call();
    } finally {
      ended.run();
    }
  }

  /**
   * Runs {@code work} on a thread of its own, which is left behind if it hangs.
   *
   * @throws Violation as soon as the work, or anything else that was begun, outlasts its limit
   */
  <T> T supervise(String what, Duration limit, Callable<T> work) throws Exception {
    FutureTask<T> task = new FutureTask<>(() -> watch(what, limit, work));
    Session.DAEMONS.newThread(task).start();
    try {
      while (!Trial.endsWithin(task, Duration.ofSeconds(1))) {
        Optional<Pending> first = pending.stream().min(Comparator.comparingLong(Pending::deadline));
        if (first.isPresent() && first.get().deadline < Time.now()) {
          throw hung(first.get());
        }
      }
      return Trial.result(task);
    } finally {
      task.cancel(true);
    }
  }

  private static Violation hung(Pending overdue) {
    StackTraceElement[] stack = overdue.thread.getStackTrace();
    String frames =
        Arrays.stream(stack).limit(FRAMES_SHOWN).map(frame -> "\n  at " + frame).collect(joining());
    Violation hung =
        new Violation(
            "%s had not returned after %s s. Its thread was%s"
                .formatted(overdue.what, overdue.limit.toSeconds(), frames));
    hung.setStackTrace(stack);
    return hung;
  }
}
