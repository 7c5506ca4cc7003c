package io.github.repeatguard.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.StoreException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Commands that wait for a locked row. One thread tries them again and again, so however many there
 * are, they take one connection and hold up no batch.
 */
final class LockedRows {
  private static final long LONGEST_PAUSE_NANOS = MILLISECONDS.toNanos(50);

  private record Waiting(Command command, Deadline deadline) {}

  private final Executor threads;
  private final Consumer<List<Command>> retry;

  /** Oldest first. Guarded by this. The thread runs just while it is not empty. */
  private final List<Waiting> waiting = new ArrayList<>();

  /** {@code retry} answers those of some commands with distinct keys that it can. */
  LockedRows(Executor threads, Consumer<List<Command>> retry) {
    this.threads = threads;
    this.retry = retry;
  }

  synchronized void add(Command command) {
    if (waiting.isEmpty()) {
      threads.execute(this::retryAll);
    }
    waiting.add(new Waiting(command, new Deadline()));
    command.answerLater();
  }

  private void retryAll() {
    long pause = MILLISECONDS.toNanos(1);
    for (List<Command> commands = oldestOfEachKey();
        !commands.isEmpty();
        commands = oldestOfEachKey()) {
      LockSupport.parkNanos(pause);
      pause = Math.min(LONGEST_PAUSE_NANOS, pause * 2);
      try {
        retry.accept(commands);
      } catch (RuntimeException e) {
        commands.forEach(command -> command.fail(e));
      }
    }
  }

  private synchronized List<Command> oldestOfEachKey() {
    Map<String, Command> oldest = new LinkedHashMap<>();
    for (Waiting one : waiting) {
      if (!one.deadline().allowsRetry()) {
        one.command()
            .fail(
                new StoreException(
                    "another transaction keeps its row locked. Find that transaction in the database, and end it."));
      } else if (!one.command().isAnswered()) {
        oldest.putIfAbsent(one.command().key(), one.command());
      }
    }
    // What is answered from here on stays listed, so that the list is empty just when the result
    // is.
    waiting.removeIf(
        one ->
            one.command().isAnswered() && !one.command().equals(oldest.get(one.command().key())));
    return List.copyOf(oldest.values());
  }
}
