package io.github.repeatguard;

import static org.awaitility.Awaitility.await;

import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * A fake clock, and threads that take turns by it. Only one of them runs at any time, the test's
 * own included, so a run depends on nothing but its inputs and never really sleeps.
 */
final class World {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "world");
            thread.setDaemon(true);
            return thread;
          });

  /** Either runs a task that never blocks, or gives a thread its turn. */
  private record Event(
      long at, long order, Node node, Future<?> handle, Runnable task, Semaphore turn) {}

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  private final List<Throwable> failures = new ArrayList<>();
  private final Node outside = new Node(0);
  private long now;
  private long order;
  private int threads;

  long now() {
    return now;
  }

  InstantSource clock() {
    return () -> Instant.EPOCH.plusNanos(now);
  }

  /** Lets the other threads run for a while, and throws what any of them threw. */
  void sleep(Duration time) {
    outside.sleep(time.toNanos());
    if (!failures.isEmpty()) {
      throw new AssertionError("A background task failed: " + failures.get(0), failures.get(0));
    }
  }

  void after(Duration time, Runnable task) {
    var unused = outside.schedule(task, time.toNanos());
  }

  <T> CompletableFuture<T> start(Supplier<T> task) {
    return CompletableFuture.supplyAsync(task, outside::start);
  }

  int threads() {
    return threads;
  }

  private Future<?> add(long delay, Node node, Runnable task, Semaphore turn) {
    Future<?> handle = new CompletableFuture<>();
    events.add(new Event(now + Math.max(0, delay), order++, node, handle, task, turn));
    return handle;
  }

  /** Runs events up to the next one that gives some thread its turn. */
  private void passTurn() {
    while (true) {
      Event next = events.remove();
      if (next.handle().isCancelled()) {
        continue;
      }
      now = next.at();
      if (next.node().pausedUntil > now) {
        events.add(
            new Event(
                next.node().pausedUntil,
                order++,
                next.node(),
                next.handle(),
                next.task(),
                next.turn()));
      } else if (next.turn() != null) {
        next.turn().release();
        return;
      } else {
        run(next.task());
      }
    }
  }

  private void run(Runnable task) {
    try {
      task.run();
    } catch (Throwable e) {
      failures.add(e);
    }
  }

  /** One JVM, whose wall clock may be off and which can be paused as a whole. */
  final class Node implements Scheduler {
    private final long skewMicros;
    private long pausedUntil;
    private boolean closed;

    Node(long skewMicros) {
      this.skewMicros = skewMicros;
    }

    void pause(Duration time) {
      pausedUntil = now + time.toNanos();
    }

    void sleep(long nanos) {
      await(new CompletableFuture<>(), nanos);
    }

    void start(Runnable task) {
      Semaphore turn = new Semaphore(0);
      var unused = add(0, this, null, turn);
      threads++;
      THREADS.execute(
          () -> {
            turn.acquireUninterruptibly();
            run(task);
            threads--;
            passTurn();
          });
    }

    @Override
    public long nanoTime() {
      return Long.MAX_VALUE - 1_000_000_000L + now; // wraps around, as the real one may
    }

    @Override
    public long epochMicros() {
      return 1_800_000_000_000_000L + now / 1000 + skewMicros;
    }

    @Override
    public Future<?> schedule(Runnable task, long delayNanos) {
      return add(
          delayNanos,
          this,
          () -> {
            if (!closed) {
              task.run();
            }
          },
          null);
    }

    @Override
    public void execute(Work work, Runnable task) {
      start(task);
    }

    @Override
    public void await(CompletableFuture<?> signal, long nanos) {
      Semaphore turn = new Semaphore(0);
      Future<?> timeout = add(nanos, this, null, turn);
      var unused =
          signal.thenRun(
              () -> {
                if (!timeout.isDone() && timeout.cancel(false)) {
                  var unusedWake = add(0, this, null, turn);
                }
              });
      passTurn();
      turn.acquireUninterruptibly();
      timeout.cancel(false);
    }

    @Override
    public void close() {
      closed = true;
    }
  }
}
