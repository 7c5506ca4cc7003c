package io.github.repeatguard.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.repeatguard.internal.thread.Daemons;
import io.github.repeatguard.spi.StoreException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Runs work on threads that nobody interrupts, and that whoever waits for it can abandon. */
final class DriverThreads {
  private final ThreadPoolExecutor threads;
  private final Supplier<String> whyStalled;

  DriverThreads(int size, Supplier<String> whyStalled) {
    this.whyStalled = whyStalled;
    this.threads = Daemons.pool(size, Daemons.named("sql"));
  }

  /** Waits through interrupts, whose flag stays set, for at most {@code millis}. */
  <T> T run(long millis, Supplier<T> work) {
    Deadline deadline = new Deadline();
    FutureTask<T> task = new FutureTask<>(work::get);
    threads.execute(task);
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return task.get(millis - deadline.elapsedMillis(), MILLISECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new StoreException("the driver failed", e);
    } catch (TimeoutException e) {
      threads.remove(task);
      throw new StoreException("no answer in time. " + whyStalled.get());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  void start(Runnable work) {
    threads.execute(work);
  }

  /** Gives running work a moment to end before its pool is closed. */
  void close() {
    threads.shutdown();
    try {
      threads.awaitTermination(2, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
