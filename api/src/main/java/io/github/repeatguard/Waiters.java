package io.github.repeatguard;

import io.github.repeatguard.spi.StoreException;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets repeats wait for a running call. The waiters on one key stand in a line, and only the first
 * asks the store. What it learns goes to all who were in line before it asked, so none gets an
 * answer older than its own call.
 */
final class Waiters {
  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(100);

  private final ConcurrentHashMap<Key, Line> lines = new ConcurrentHashMap<>();
  private final Scheduler scheduler;
  private volatile boolean closed;

  Waiters(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Returns a hold or an entry that ends the wait, or null if the call is still running. */
  @Nullable Found await(Key key, long nanos, Supplier<Found> attempt) {
    Waiter me = new Waiter(scheduler.nanoTime() + nanos);
    Line line;
    do {
      line = lines.computeIfAbsent(key, Line::new);
    } while (!line.join(me));
    try {
      while (true) {
        long round;
        long pause;
        CompletableFuture<Boolean> signal = new CompletableFuture<>();
        synchronized (line) {
          long now = scheduler.nanoTime();
          long left = me.deadline - now;
          if (me.failure != null) {
            throw new StoreException(String.valueOf(me.failure.getMessage()), me.failure);
          } else if (me.answer != null || closed) {
            return me.answer;
          }
          boolean first = line.first() == me;
          boolean informed = line.lastAnswered > me.joinedAfter;
          boolean ask = left <= 0 ? !informed : first && now - line.askAt >= 0;
          if (left <= 0 && !ask) {
            return null;
          }
          round = ask ? line.startRound(now) : 0;
          pause = first ? Math.min(left, line.askAt - now) : left;
          me.signal = signal;
        }
        if (round == 0) {
          scheduler.await(signal, pause);
        } else if (line.ask(round, attempt) instanceof Hold hold) {
          return hold;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    } finally {
      line.leave(me);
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
    final long deadline;
    long joinedAfter;
    @Nullable CompletableFuture<Boolean> signal;
    @Nullable Stored answer;
    @Nullable StoreException failure;

    Waiter(long deadline) {
      this.deadline = deadline;
    }

    void wake() {
      if (signal != null) {
        signal.complete(true);
      }
    }
  }

  /** Its fields are guarded by itself. A round is one question to the store. */
  private final class Line {
    final Key key;
    final Set<Waiter> waiters = new LinkedHashSet<>();
    long rounds;
    long lastAnswered;
    long askAt = scheduler.nanoTime();
    long pause = FIRST_PAUSE;
    boolean removed;

    Line(Key key) {
      this.key = key;
    }

    synchronized boolean join(Waiter waiter) {
      waiter.joinedAfter = rounds;
      return !removed && waiters.add(waiter);
    }

    synchronized void leave(Waiter waiter) {
      waiters.remove(waiter);
      if (waiters.isEmpty()) {
        removed = true;
        lines.remove(key, this);
      } else {
        first().wake();
      }
    }

    Waiter first() {
      return waiters.iterator().next();
    }

    long startRound(long now) {
      askAt = now + pause;
      pause = Math.min(2 * pause, LONGEST_PAUSE);
      return ++rounds;
    }

    synchronized void askNow() {
      askAt = scheduler.nanoTime();
      if (!waiters.isEmpty()) {
        first().wake();
      }
    }

    @Nullable Found ask(long round, Supplier<Found> attempt) {
      try {
        Found found = attempt.get();
        if (found instanceof Stored entry && !entry.isRunning(key)) {
          share(round, entry, null);
        } else {
          synchronized (this) {
            lastAnswered = Math.max(lastAnswered, round);
          }
        }
        return found;
      } catch (Stored.UnreadableException | InvalidTokenException e) {
        askNow();
        throw e;
      } catch (StoreException e) {
        share(round, null, e);
        throw e;
      }
    }

    private synchronized void share(
        long round, @Nullable Stored answer, @Nullable StoreException failure) {
      for (Waiter waiter : waiters) {
        if (waiter.joinedAfter < round && waiter.answer == null) {
          waiter.answer = answer;
          waiter.failure = failure;
          waiter.wake();
        }
      }
      askNow();
    }
  }
}
