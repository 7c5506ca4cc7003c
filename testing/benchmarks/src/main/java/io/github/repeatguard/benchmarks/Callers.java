package io.github.repeatguard.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Threads that each make one call after another. A round is timed until its last call returns, so
 * that work which is queued or starved at the end still counts, in throughput and in latency.
 */
final class Callers implements AutoCloseable {
  static final boolean HAS_VIRTUAL_THREADS = Runtime.version().feature() >= 21;

  private static final long LONGEST_CALL = TimeUnit.MINUTES.toNanos(10);

  /** The calls of a round are numbered from 0, with no gap. */
  interface Call {
    void make(long number) throws Exception;
  }

  private final ExecutorService threads;
  private final int count;

  private Callers(ExecutorService threads, int count) {
    this.threads = threads;
    this.count = count;
  }

  /** The threads last from round to round, as a servlet container's do. */
  static Callers platform(int count) {
    return new Callers(Executors.newFixedThreadPool(count), count);
  }

  static Callers virtual(int count) {
    try {
      Object threads = Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
      return new Callers((ExecutorService) threads, count);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This JDK has no virtual threads", e);
    }
  }

  Sample runFor(Duration time, Call call) throws Exception {
    return run(new Round(time.toNanos(), Long.MAX_VALUE, call));
  }

  /** Makes so many calls, and fails if any does. */
  Sample runTimes(long calls, Call call) throws Exception {
    return run(new Round(Long.MAX_VALUE, calls, call)).orThrow();
  }

  private Sample run(Round round) throws Exception {
    CountDownLatch ready = new CountDownLatch(count);
    CompletableFuture<Long> start = new CompletableFuture<>();
    List<Future<Long>> ends = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      ends.add(
          threads.submit(
              () -> {
                ready.countDown();
                return round.callFrom(start.get());
              }));
    }
    ready.await();
    long cpuBefore = Gauges.cpuNanos();
    start.complete(System.nanoTime());
    long nanos = 1;
    for (Future<Long> end : ends) {
      nanos = Math.max(nanos, end.get(LONGEST_CALL * 3, TimeUnit.NANOSECONDS));
    }
    return new Sample(
        round.latency.getTotalCount(),
        nanos,
        round.latency.getValueAtPercentile(99),
        Gauges.cpuNanos() - cpuBefore,
        round.errors.get(),
        round.firstError.get());
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private static final class Round {
    final Histogram latency = new AtomicHistogram(LONGEST_CALL, 2);
    final AtomicLong errors = new AtomicLong();
    final AtomicReference<@Nullable Throwable> firstError = new AtomicReference<>();
    private final AtomicLong next = new AtomicLong();
    private final long maxNanos;
    private final long maxCalls;
    private final Call call;

    Round(long maxNanos, long maxCalls, Call call) {
      this.maxNanos = maxNanos;
      this.maxCalls = maxCalls;
      this.call = call;
    }

    /** Returns how long after the start this caller ended. Each makes at least one call. */
    long callFrom(long start) {
      long now = System.nanoTime();
      do {
        long number = next.getAndIncrement();
        if (number >= maxCalls) {
          break;
        }
        long before = now;
        try {
          call.make(number);
          now = System.nanoTime();
          latency.recordValue(now - before);
        } catch (Exception e) {
          now = System.nanoTime();
          errors.incrementAndGet();
          firstError.compareAndSet(null, e);
        }
      } while (now - start < maxNanos);
      return now - start;
    }
  }
}
