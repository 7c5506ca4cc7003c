package io.github.repeatguard.internal.redis;

import io.github.repeatguard.internal.thread.Daemons;
import java.net.SocketTimeoutException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Waits for a client that has no time-out of its own, for as long as a reply may take. */
public final class Deadline {
  private static final ThreadFactory THREADS = Daemons.named("redis");

  private Deadline() {}

  /** Waits through interrupts, whose flag stays set. */
  public static <T extends @Nullable Object> T await(Future<T> future)
      throws ExecutionException, SocketTimeoutException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Wire.REPLY_MILLIS);
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return future.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } catch (TimeoutException e) {
      throw new SocketTimeoutException("no answer in time");
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Runs a task that may hang on a new thread, which the caller can stop waiting for. */
  public static void startThread(Runnable task) {
    THREADS.newThread(task).start();
  }
}
