package io.github.repeatguard;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Instant;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** The real clock, and a bounded set of named daemon threads that start on demand. */
final class GuardThreads implements Scheduler {
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, daemons("timer"), new ThreadPoolExecutor.DiscardPolicy());
  private final Map<Work, ThreadPoolExecutor> pools = new EnumMap<>(Work.class);

  GuardThreads() {
    timer.setRemoveOnCancelPolicy(true);
    for (Work work : Work.values()) {
      int size =
          switch (work) {
            case SETTLING -> 32;
            case RENEWAL, CALLBACK -> 16;
            case RELEASE -> 4;
            case EVENTS -> 1;
          };
      ThreadFactory threads = daemons(work.name().toLowerCase(Locale.ROOT));
      ThreadPoolExecutor pool =
          new ThreadPoolExecutor(size, size, 1, MINUTES, new LinkedBlockingQueue<>(), threads);
      pool.allowCoreThreadTimeOut(true);
      pools.put(work, pool);
    }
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
    requireNonNull(pools.get(work)).execute(task);
  }

  @Override
  public void await(CompletableFuture<?> signal, long nanos) throws InterruptedException {
    try {
      signal.get(nanos, NANOSECONDS);
    } catch (TimeoutException | ExecutionException expected) {
      // The caller looks at its own state, whatever ended the wait.
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
    pools.values().forEach(pool -> pool.setKeepAliveTime(1, NANOSECONDS));
  }

  private static ThreadFactory daemons(String job) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      String name = "repeatguard-" + job + "-" + count.incrementAndGet();
      Thread thread = new Thread(null, task, name, 0, false);
      thread.setDaemon(true);
      return thread;
    };
  }
}
