package io.github.repeatguard.internal.redis;

import io.github.repeatguard.spi.Command;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends one batch, and sends again whatever a server turned away. A batch is for one primary, until
 * redirects spread it over several.
 */
final class Dispatch {
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(4_500);
  private static final int ROUNDS_WITHOUT_PAUSE = 3;
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

  private final Topology topology;
  private final Inspector inspector;
  private final List<Call> unanswered;

  Dispatch(Topology topology, Inspector inspector, List<Command> batch) {
    this.topology = topology;
    this.inspector = inspector;
    unanswered = new ArrayList<>(batch.size());
    for (Command command : batch) {
      unanswered.add(new Call(command));
    }
  }

  void run() throws IOException {
    long start = System.nanoTime();
    long now = start;
    boolean interrupted = false;
    try {
      for (int round = 1; ; round++) {
        if (sendOnce(now)) {
          topology.refresh();
        }
        unanswered.removeIf(call -> call.command.isAnswered());
        if (unanswered.isEmpty()) {
          return;
        }
        interrupted |= Thread.interrupted();
        if (round >= ROUNDS_WITHOUT_PAUSE) {
          LockSupport.parkNanos(PAUSE_NANOS);
        }
        now = System.nanoTime();
        if (now - start > PATIENCE_NANOS) {
          unanswered.forEach(Call::giveUp);
          return;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Returns whether the primaries should be found again. */
  private boolean sendOnce(long now) throws IOException {
    if (!topology.isSharded()) {
      return new Exchange(topology, inspector, topology.primaryOf(""), unanswered).run(now);
    }
    Map<Node, List<Call>> byPrimary = new LinkedHashMap<>();
    for (Call call : unanswered) {
      Node node = call.redirect;
      if (node == null) {
        call.asking = false;
        node = topology.primaryOf(call.command.key());
      }
      call.redirect = null;
      byPrimary.computeIfAbsent(node, first -> new ArrayList<>()).add(call);
    }
    boolean stale = false;
    for (Map.Entry<Node, List<Call>> each : byPrimary.entrySet()) {
      stale |= new Exchange(topology, inspector, each.getKey(), each.getValue()).run(now);
    }
    return stale;
  }
}
