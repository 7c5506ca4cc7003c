package io.github.repeatguard.internal.claim;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.StoreException;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets repeats wait for a running call. The waiters on one key stand in a line, and only the first
 * asks the store. What it learns goes to all who were in line before it asked, so none gets an
 * answer older than its own call.
 */
final class Waiters {
  static final long FIRST_PAUSE = MILLISECONDS.toNanos(2);
  static final long LONGEST_PAUSE = MILLISECONDS.toNanos(100);

  private final ConcurrentHashMap<Key, Line> lines = new ConcurrentHashMap<>();
  private final Scheduler scheduler;
  private volatile boolean closed;

  Waiters(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Repeats {@code attempt} until the key is no longer running, or the time is up. */
  CompletableFuture<Answer> await(
      Route route, Register register, long nanos, Supplier<CompletableFuture<Answer>> attempt) {
    Waiter me = new Waiter(route, scheduler.nanoTime() + nanos, attempt);
    while (true) {
      Line line = lines.computeIfAbsent(register.key, key -> new Line(register));
      if (line.join(me)) {
        return Stages.untilPresent(() -> line.step(me))
            .whenComplete((answer, failure) -> line.leave(me));
      }
    }
  }

  /** Makes the first in line ask at once. */
  void wake(Key key) {
    Line line = lines.isEmpty() ? null : lines.get(key);
    if (line != null) {
      line.askNow();
    }
  }

  /** Ends every wait. Each waiter that leaves wakes the next. */
  void close() {
    closed = true;
    lines.values().forEach(Line::askNow);
  }

  /** Its fields are guarded by its line. */
  private static final class Waiter {
    final Route route;
    final long deadline;
    final Supplier<CompletableFuture<Answer>> attempt;
    long joinedAfter;
    CompletableFuture<Boolean> signal = completedFuture(true);
    @Nullable Answer answer;
    @Nullable Throwable failure;

    Waiter(Route route, long deadline, Supplier<CompletableFuture<Answer>> attempt) {
      this.route = route;
      this.deadline = deadline;
      this.attempt = attempt;
    }
  }

  /** Its fields are guarded by itself. A round is one question to the store. */
  private final class Line {
    final Register register;
    final Set<Waiter> waiters = new LinkedHashSet<>();
    long rounds;
    long lastAnswered;
    long askAt = scheduler.nanoTime();
    long pause = FIRST_PAUSE;
    boolean removed;

    Line(Register register) {
      this.register = register;
    }

    synchronized boolean join(Waiter waiter) {
      waiter.joinedAfter = rounds;
      return !removed && waiters.add(waiter);
    }

    synchronized void leave(Waiter waiter) {
      waiters.remove(waiter);
      if (waiters.isEmpty()) {
        removed = true;
        lines.remove(register.key, this);
      }
      wakeFirst();
    }

    /** Asks the store or pauses, and gives an answer if the wait is over. */
    CompletableFuture<Optional<Answer>> step(Waiter me) {
      long round = 0;
      long rest;
      CompletableFuture<Boolean> signal = new CompletableFuture<>();
      synchronized (this) {
        long now = scheduler.nanoTime();
        long left = me.deadline - now;
        boolean first = waiters.iterator().next() == me;
        if (me.failure != null) {
          return failedFuture(
              new StoreException(String.valueOf(me.failure.getMessage()), me.failure));
        } else if (me.answer != null) {
          return completedFuture(Optional.of(me.answer));
        } else if (closed || (left <= 0 && lastAnswered > me.joinedAfter)) {
          return completedFuture(stillRunning());
        } else if (left <= 0 || (first && now - askAt >= 0)) {
          askAt = now + pause;
          pause = Math.min(2 * pause, LONGEST_PAUSE);
          round = ++rounds;
        }
        rest = first ? Math.min(left, askAt - now) : left;
        me.signal = signal;
      }
      return round > 0
          ? ask(me, round)
          : me.route.pause(signal, rest).thenApply(on -> on ? Optional.empty() : stillRunning());
    }

    synchronized void askNow() {
      askAt = scheduler.nanoTime();
      wakeFirst();
    }

    private Optional<Answer> stillRunning() {
      return Optional.of(Answer.Taken.running(register));
    }

    private void wakeFirst() {
      if (!waiters.isEmpty()) {
        waiters.iterator().next().signal.complete(true);
      }
    }

    private CompletableFuture<Optional<Answer>> ask(Waiter me, long round) {
      return me.attempt
          .get()
          .whenComplete((answer, failure) -> heard(round, answer, failure))
          .thenApply(answer -> Optional.of(answer).filter(Hold.class::isInstance));
    }

    private synchronized void heard(
        long round, @Nullable Answer answer, @Nullable Throwable failure) {
      boolean running =
          answer instanceof Hold
              || (answer instanceof Answer.Taken taken && taken.isRunning(register));
      if (running) {
        lastAnswered = Math.max(lastAnswered, round);
        return;
      }
      if (failure == null || Store.isOutage(failure)) {
        for (Waiter waiter : waiters) {
          if (waiter.joinedAfter < round && waiter.answer == null) {
            waiter.answer = answer;
            waiter.failure = failure == null ? null : Stages.unwrap(failure);
            waiter.signal.complete(true);
          }
        }
      }
      askNow();
    }
  }
}
