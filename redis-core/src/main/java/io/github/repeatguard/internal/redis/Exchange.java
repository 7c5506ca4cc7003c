package io.github.repeatguard.internal.redis;

import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One round trip to one primary, on a borrowed connection: the calls, now and then an inspection of
 * the server, and one {@code WAIT} for them all. Each call ends up answered, failed, or left to be
 * sent again.
 */
final class Exchange {
  /** Well below the time-out of a reply, so that a slow replica is not taken for a dead primary. */
  private static final String WAIT_MILLIS = "1500";

  /** With too few replicas online, a long wait would only hold up the queue. */
  private static final String HOPELESS_WAIT_MILLIS = "1";

  private final Inspector inspector;
  private final Node node;
  private final List<Call> calls;
  private final Setbacks setbacks;
  private Pool.@Nullable Loan loan;

  Exchange(Topology topology, Inspector inspector, Node node, List<Call> calls) {

    this.inspector = inspector;
    this.node = node;
    this.calls = calls;
    setbacks = new Setbacks(topology, node);
  }

  /** Returns whether the primaries should be found again. */
  boolean run(long now) {
    try {
      String key = calls.get(0).command.key();
      loan = node.pool.borrow(key);
      Wire wire = loan.wire();
      Assessment server = node.assessment;
      if (server == null || !node.trial.conclusive() || (server.isDue(now) && !server.steady())) {
        server = inspector.inspect(node, wire, key);
      }
      if (admit(server)) {
        send(wire, server, server.isDue(now));
      }
    } catch (IOException | RuntimeException e) {
      boolean unsent = loan == null;
      endLoan(false);
      setbacks.connectionBroke(calls, e, unsent);
    } finally {
      endLoan(true);
    }
    return setbacks.finish();
  }

  /** Drops the calls that may not go to this server, and returns whether any is left. */
  private boolean admit(Assessment server) {
    if (!server.primary()) {
      calls.forEach(setbacks::metReplica);
      return false;
    }
    String refusal = server.refusal();
    if (refusal != null) {
      // A replace or release goes on: work under way must be recorded, or its retry would run.
      for (Call call : calls) {
        if (call.command.kind() == Kind.ACQUIRE) {
          call.deny(new StoreException(refusal), Request.Verb.GETEX);
        } else if (call.command.kind() == Kind.READ) {
          call.command.fail(new StoreException(refusal));
        }
      }
      calls.removeIf(call -> call.command.isAnswered());
    }
    return !calls.isEmpty();
  }

  private void send(Wire wire, Assessment before, boolean inspect) throws IOException {
    Pipeline pipeline =
        new Pipeline(
            calls, before.setTakesNxAndGet(), !before.holdsAllKeys() || node.oneKeyPerScript);
    int infoAt = inspect ? pipeline.append(Info.REQUESTS) : -1;
    int waitAt = -1;
    if (before.replicas() > 0 && calls.stream().anyMatch(Call::needsConfirmation)) {
      String millis =
          before.replicasOnline() < before.replicas() ? HOPELESS_WAIT_MILLIS : WAIT_MILLIS;
      Request wait = Request.of(Request.Verb.WAIT, Integer.toString(before.replicas()), millis);
      waitAt = pipeline.append(List.of(wait));
    }
    List<@Nullable Object> replies = wire.send(pipeline.requests());
    endLoan(true);
    Assessment after =
        inspect
            ? inspector.reassess(node, replies.subList(infoAt, infoAt + Info.REQUESTS.size()))
            : before;
    pipeline.deliver(
        replies, new Answers(setbacks, after, waitAt < 0 ? null : replies.get(waitAt)));
  }

  private void endLoan(boolean reusable) {
    Pool.Loan ending = loan;
    loan = null;
    if (ending != null) {
      ending.end(reusable);
    }
  }
}
