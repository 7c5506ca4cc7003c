package io.github.repeatguard.benchmarks;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The peers on one store, with their clients. RepeatGuard brings its own. */
abstract class Field implements AutoCloseable {
  private final Deque<AutoCloseable> clients = new ArrayDeque<>();

  /** Called once. */
  abstract List<Contender> peers() throws Exception;

  /** Removes what a contender has left, so that no expiry or purge slows the next. */
  abstract void clear(String contender) throws Exception;

  /** Whether the contender's entries would slow the next one down, if they stayed. */
  boolean leavesWork(Contender contender) {
    return true;
  }

  final <C extends AutoCloseable> C own(C client) {
    clients.push(client);
    return client;
  }

  @Override
  public final void close() {
    while (!clients.isEmpty()) {
      try {
        clients.pop().close();
      } catch (Exception e) {
        Progress.say("A client did not close: %s", e);
      }
    }
  }
}
