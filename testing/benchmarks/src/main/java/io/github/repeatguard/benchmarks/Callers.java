package io.github.repeatguard.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Callers that each make one call after another. A round is timed until its last call returns, so
 * that work which is queued or starved at the end still counts, in throughput and in latency.
 */
final class Callers implements AutoCloseable {
  static final boolean HAS_VIRTUAL_THREADS = Runtime.version().feature() >= 21;

  /** A round fails if a call is still out so long after its end. */
  private static final long LONGEST_CALL = TimeUnit.MINUTES.toNanos(1);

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
    return onThreads(new Round(time.toNanos(), Long.MAX_VALUE), call);
  }

  /** Makes so many calls, and fails if any does. */
  Sample runTimes(long calls, Call call) throws Exception {
    return onThreads(new Round(Long.MAX_VALUE - LONGEST_CALL, calls), call).orThrow();
  }

  /** Like {@link #runFor} with no threads: the end of each call starts its caller's next. */
  Sample startFor(Duration time, LongFunction<CompletionStage<?>> call) throws Exception {
    Round round = new Round(time.toNanos(), Long.MAX_VALUE);
    List<Future<Long>> ends = new ArrayList<>();
    long cpuBefore = Gauges.cpuNanos();
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      CompletableFuture<Long> end = new CompletableFuture<>();
      ends.add(end);
      round.startFrom(start, call, end);
    }
    return round.await(ends, cpuBefore);
  }

  private Sample onThreads(Round round, Call call) throws Exception {
    CountDownLatch ready = new CountDownLatch(count);
    CompletableFuture<Long> start = new CompletableFuture<>();
    List<Future<Long>> ends = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      ends.add(
          threads.submit(
              () -> {
                ready.countDown();
                return round.callFrom(start.get(), call);
              }));
    }
    ready.await();
    long cpuBefore = Gauges.cpuNanos();
    start.complete(System.nanoTime());
    return round.await(ends, cpuBefore);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private static final class Round {
    private final Histogram latency = new AtomicHistogram(LONGEST_CALL, 2);
    private final AtomicLong errors = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> firstError = new AtomicReference<>();
    private final AtomicLong next = new AtomicLong();
    private final long maxNanos;
    private final long maxCalls;

    Round(long maxNanos, long maxCalls) {
      this.maxNanos = maxNanos;
      this.maxCalls = maxCalls;
    }

    /** Returns how long after the start this caller ended. Each makes at least one call. */
    long callFrom(long start, Call call) {
      long now = System.nanoTime();
      do {
        long number = next.getAndIncrement();
        if (number >= maxCalls) {
          break;
        }
        try {
          call.make(number);
          now = ended(now, null);
        } catch (Exception e) {
          now = ended(now, e);
        }
      } while (now - start < maxNanos);
      return now - start;
    }

    /** Like {@link #callFrom}, and puts its answer in {@code end}. */
    void startFrom(long start, LongFunction<CompletionStage<?>> call, CompletableFuture<Long> end) {
      CompletableFuture<Long> elapsed;
      // A loop, since calls that end at once would otherwise overflow the stack.
      do {
        long before = System.nanoTime();
        elapsed =
            call.apply(next.getAndIncrement())
                .handle((result, failure) -> ended(before, failure) - start)
                .toCompletableFuture();
      } while (elapsed.isDone() && elapsed.join() < maxNanos);
      var unused =
          elapsed
              .thenAccept(
                  nanos -> {
                    if (nanos < maxNanos) {
                      startFrom(start, call, end);
                    } else {
                      end.complete(nanos);
                    }
                  })
              .exceptionally(
                  failure -> {
                    end.completeExceptionally(failure);
                    return null;
                  });
    }

    Sample await(List<Future<Long>> ends, long cpuBefore) throws Exception {
      long nanos = 1;
      for (Future<Long> end : ends) {
        nanos = Math.max(nanos, end.get(maxNanos + LONGEST_CALL, TimeUnit.NANOSECONDS));
      }
      return new Sample(
          latency.getTotalCount(),
          nanos,
          latency.getValueAtPercentile(99),
          Gauges.cpuNanos() - cpuBefore,
          errors.get(),
          firstError.get());
    }

    /** Counts a call, and returns the time. */
    private long ended(long began, @Nullable Throwable failure) {
      long now = System.nanoTime();
      if (failure == null) {
        latency.recordValue(Math.min(now - began, LONGEST_CALL));
      } else {
        errors.incrementAndGet();
        firstError.compareAndSet(null, failure);
      }
      return now;
    }
  }
}
