package io.github.repeatguard.internal.thread;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** A guard's only source of time and threads, so that tests can drive both. */
public interface Scheduler {
  /** Each kind of work has threads of its own, so that one that blocks delays no other. */
  enum Work {
    /** Renewals on a provider that cannot queue them. */
    RENEWAL,
    /** Asynchronous calls of such a provider, and retries of a completion. */
    STORE,
    /** Releases that nobody waits for. */
    RELEASE,
    /** The next step of an asynchronous call whose wait is over. It never blocks. */
    WAKING,
    /** Users' continuations and callbacks, which may block for as long as they like. */
    CALLBACK,
    /** Users' listeners. */
    EVENTS
  }

  long nanoTime();

  long epochMicros();

  /** Runs a task that never blocks after a delay. After {@link #close} it does nothing. */
  Future<?> schedule(Runnable task, long delayNanos);

  /**
   * Runs a task that may block, and never throws. It works after {@link #close} too, for calls that
   * outlast it.
   */
  void execute(Work work, Runnable task);

  /** Waits until the signal completes or the time is up. */
  void await(CompletableFuture<?> signal, long nanos) throws InterruptedException;

  /** Drops what is scheduled, and lets each thread end once it is idle. */
  void close();
}
