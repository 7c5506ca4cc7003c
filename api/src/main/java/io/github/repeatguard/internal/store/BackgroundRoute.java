package io.github.repeatguard.internal.store;

import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.LockProvider;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/** Queues commands. A renewal that is no longer wanted when a thread gets to it is dropped. */
record BackgroundRoute(
    LockProvider provider, Scheduler scheduler, Work work, BooleanSupplier wanted)
    implements Route {
  @Override
  public CompletableFuture<Command> send(Command command) {
    submit(List.of(command));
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

  void submit(List<Command> commands) {
    try {
      provider.submit(commands, task -> scheduler.execute(work, () -> runIfWanted(task)));
    } catch (RuntimeException e) {
      commands.forEach(command -> command.fail(e));
    }
  }

  private void runIfWanted(Runnable task) {
    // An asynchronous call that was cancelled must still end, so its commands are always sent.
    if (work != Work.RENEWAL || wanted.getAsBoolean()) {
      task.run();
    }
  }
}
