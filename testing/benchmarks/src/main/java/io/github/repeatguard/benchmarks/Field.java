package io.github.repeatguard.benchmarks;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The peers on one store, with their clients. RepeatGuard brings its own. */
abstract class Field implements AutoCloseable {
  private final Deque<AutoCloseable> clients = new ArrayDeque<>();

  /** Returns the peers and the floor. Called once. */
  abstract List<Contender> rivals(Variant variant) throws Exception;

  /** Returns the ceiling: each request's two bare commands, sent for a whole batch at once. */
  abstract Pipeline pipeline(Variant variant) throws Exception;

  /** Removes what a contender has left, so that no expiry or purge slows the next. */
  abstract void clear(String contender) throws Exception;

  /** Returns how many entries RepeatGuard has in the store, expired ones included. */
  abstract long entries() throws Exception;

  interface Pipeline {
    void run(List<String> lockNames) throws Exception;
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
