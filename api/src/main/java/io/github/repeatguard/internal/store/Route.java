package io.github.repeatguard.internal.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.LockProvider;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/**
 * How one call reaches the store and passes time. The protocol is written once, in stages. On the
 * direct route the caller's thread does each step, so every stage is complete when it is returned.
 * On a background route no thread waits.
 */
public interface Route {
  /** Sends a command. The stage completes with it once it is answered or failed. */
  CompletableFuture<Command> send(Command command);

  /** Waits for a signal or a time. The stage says whether the caller still wants its answer. */
  CompletableFuture<Boolean> pause(CompletableFuture<?> signal, long nanos);

  /** Sends on the caller's thread, also if that is interrupted. An interrupt ends a pause. */
  record Direct(LockProvider provider, Scheduler scheduler) implements Route {
    @Override
    public CompletableFuture<Command> send(Command command) {
      boolean interrupted = Thread.interrupted();
      command.runOn(provider);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      return completedFuture(command);
    }

    @Override
    public CompletableFuture<Boolean> pause(CompletableFuture<?> signal, long nanos) {
      try {
        scheduler.await(signal, nanos);
        return completedFuture(true);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return completedFuture(false);
      }
    }
  }

  /** Queues commands. A renewal that is no longer wanted when a thread gets to it is dropped. */
  record Background(LockProvider provider, Scheduler scheduler, Work work, BooleanSupplier wanted)
      implements Route {
    @Override
    public CompletableFuture<Command> send(Command command) {
      try {
        provider.submit(
            List.of(command),
            task ->
                scheduler.execute(
                    work,
                    () -> {
                      if (work != Work.RENEWAL || wanted.getAsBoolean()) {
                        task.run();
                      }
                    }));
      } catch (RuntimeException e) {
        command.fail(e);
      }
      return command.whenAnswered().toCompletableFuture();
    }

    @Override
    public CompletableFuture<Boolean> pause(CompletableFuture<?> signal, long nanos) {
      CompletableFuture<Boolean> over = new CompletableFuture<>();
      Runnable end = () -> over.complete(wanted.getAsBoolean());
      Future<?> timer = scheduler.schedule(end, nanos);
      var unused =
          signal.thenRun(
              () -> {
                // On another thread, since whoever gives the signal may be holding a lock.
                timer.cancel(false);
                scheduler.execute(Work.WAKING, end);
              });
      return over;
    }
  }
}
