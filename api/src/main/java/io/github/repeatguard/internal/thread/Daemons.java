package io.github.repeatguard.internal.thread;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** Creates every thread of the library. */
public final class Daemons {
  private Daemons() {}

  /**
   * Returns a factory of daemon threads named {@code repeatguard-job-N}. They inherit none of their
   * creator's thread-locals, such as a user's identity.
   */
  public static ThreadFactory named(String job) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      String name = "repeatguard-" + job + "-" + count.incrementAndGet();
      Thread thread = new Thread(null, task, name, 0, false);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Returns a pool of up to {@code size} threads, which start on demand and end when idle. */
  public static ThreadPoolExecutor pool(int size, ThreadFactory threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(size, size, 1, MINUTES, new LinkedBlockingQueue<>(), threads);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
