package io.github.repeatguard.spi;

import io.github.repeatguard.internal.thread.Daemons;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The daemon threads of one provider. They start on demand and end when idle or closed. */
final class ProviderThreads implements Grouper.Background {
  private static final System.Logger LOG = System.getLogger("io.github.repeatguard");

  private static final Duration TICK = Duration.ofMillis(10);

  private final String store;
  private final ExecutorService pool = Executors.newCachedThreadPool(Daemons.named("store"));

  ProviderThreads(String store) {
    this.store = store;
  }

  @Override
  public void start(Runnable task) {
    try {
      pool.execute(task);
    } catch (RejectedExecutionException closed) {
      LOG.log(Level.DEBUG, "{0} is closed, and has failed its waiting calls", store);
    }
  }

  @Override
  public void tickWhile(BooleanSupplier tick) {
    repeatWhile(TICK, tick);
  }

  void repeat(Duration pause, Runnable sweep) {
    repeatWhile(
        pause,
        () -> {
          try {
            sweep.run();
          } catch (RuntimeException e) {
            if (!pool.isShutdown()) {
              LOG.log(Level.WARNING, "Could not sweep {0}; trying again later: {1}", store, e);
            }
          }
          return true;
        });
  }

  /** Interrupts the threads, closes the client that may be blocking them, and lets them end. */
  void close(Runnable closeClient) {
    pool.shutdownNow();
    boolean interrupted = Thread.interrupted();
    try {
      closeClient.run();
      if (!pool.awaitTermination(2, TimeUnit.SECONDS)) {
        LOG.log(Level.DEBUG, "A call to {0} outlasts close()", store);
      }
    } catch (InterruptedException e) {
      interrupted = true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void repeatWhile(Duration pause, BooleanSupplier step) {
    start(
        () -> {
          try {
            do {
              Thread.sleep(pause.toMillis());
            } while (step.getAsBoolean() && !pool.isShutdown());
          } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
          }
        });
  }
}
