package io.github.repeatguard.internal.thread;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.repeatguard.internal.thread.Scheduler.Work;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** The real clock and threads. Only the timer's thread starts before it is needed. */
public final class GuardThreads implements Scheduler {
  private final ScheduledThreadPoolExecutor timer;
  private final CallbackPool callbacks;
  private final Map<Work, ThreadPoolExecutor> pools = new EnumMap<>(Work.class);

  /** Starts the timer. */
  public GuardThreads() {
    this(Daemons::named);
  }

  GuardThreads(Function<String, ThreadFactory> threads) {
    timer =
        new ScheduledThreadPoolExecutor(
            1, threads.apply("timer"), new ThreadPoolExecutor.DiscardPolicy());
    timer.setRemoveOnCancelPolicy(true);
    timer.prestartCoreThread();
    callbacks = new CallbackPool(threads.apply("callback"), this);
    pools.put(Work.CALLBACK, callbacks.pool);
    pools.put(Work.STORE, Daemons.pool(32, threads.apply("call")));
    pools.put(Work.RENEWAL, Daemons.pool(16, threads.apply("renewal")));
    pools.put(Work.RELEASE, Daemons.pool(4, threads.apply("release")));
    pools.put(Work.WAKING, Daemons.pool(1, threads.apply("waking")));
    pools.put(Work.EVENTS, Daemons.pool(1, threads.apply("events")));
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public long epochMicros() {
    Instant now = Instant.now();
    return now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
  }

  @Override
  public Future<?> schedule(Runnable task, long delayNanos) {
    return timer.schedule(task, delayNanos, NANOSECONDS);
  }

  @Override
  public void execute(Work work, Runnable task) {
    // A pool that fails to start a thread may have queued the task all the same.
    AtomicBoolean taken = new AtomicBoolean();
    start(
        work == Work.CALLBACK ? callbacks : requireNonNull(pools.get(work)),
        () -> {
          if (taken.compareAndSet(false, true)) {
            task.run();
          }
        });
  }

  private void start(Executor pool, Runnable task) {
    try {
      pool.execute(task);
    } catch (OutOfMemoryError noThread) {
      var unused = schedule(() -> start(pool, task), MILLISECONDS.toNanos(10));
    }
  }

  @Override
  public void await(CompletableFuture<?> signal, long nanos) throws InterruptedException {
    try {
      signal.get(nanos, NANOSECONDS);
    } catch (TimeoutException | ExecutionException expected) {
      // The caller checks its own state, whatever ended the wait.
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
    callbacks.close();
    pools.values().forEach(pool -> pool.setKeepAliveTime(1, NANOSECONDS));
  }
}
