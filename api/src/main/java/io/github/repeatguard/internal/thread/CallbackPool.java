package io.github.repeatguard.internal.thread;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs users' code, which may block for ever. A few threads serve any number of quick tasks, and
 * more start whenever those that exist have stopped taking tasks from the queue.
 */
final class CallbackPool implements Executor {
  private static final int FEW = Math.max(2, Runtime.getRuntime().availableProcessors());
  private static final long CHECK_NANOS = MILLISECONDS.toNanos(5);
  private static final long STALL_NANOS = MILLISECONDS.toNanos(2);

  final ThreadPoolExecutor pool;
  private final Scheduler timer;
  private final AtomicBoolean watched = new AtomicBoolean();
  private volatile long lastStart;

  CallbackPool(ThreadFactory threads, Scheduler timer) {
    this.pool = Daemons.pool(FEW, threads);
    this.timer = timer;
    pool.setMaximumPoolSize(Integer.MAX_VALUE);
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(
        () -> {
          lastStart = timer.nanoTime();
          task.run();
        });
    watch();
  }

  /** With no timer left to notice a stall, each task gets a thread. */
  synchronized void close() {
    watched.set(true);
    pool.setCorePoolSize(Integer.MAX_VALUE);
  }

  private void watch() {
    if (!watched.get() && watched.compareAndSet(false, true)) {
      var unused = timer.schedule(this::check, CHECK_NANOS);
    }
  }

  private synchronized void check() {
    if (pool.getCorePoolSize() == Integer.MAX_VALUE) {
      return;
    }
    watched.set(false);
    int waiting = pool.getQueue().size();
    if (waiting == 0) {
      pool.setCorePoolSize(FEW + pool.getActiveCount());
      return;
    }
    watch();
    int threads = pool.getPoolSize();
    if (timer.nanoTime() - lastStart > STALL_NANOS && pool.getActiveCount() >= threads) {
      // Starting a thread is slow, and renewals wait for this timer, so each step is bounded.
      pool.setCorePoolSize(threads + Math.min(waiting, Math.min(threads + 1, 64)));
    }
  }
}
