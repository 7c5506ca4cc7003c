package io.github.repeatguard.common;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One round trip to one primary: the calls, now and then a look at the server, and one {@code WAIT}
 * for them all. Each call ends up answered, failed, or left to be sent again.
 */
final class Exchange {
  /** Well below the time-out of a reply, so that a slow replica is not taken for a dead primary. */
  private static final String WAIT_MILLIS = "1500";

  /** With too few replicas online, a long wait would only hold up the queue. */
  private static final String HOPELESS_WAIT_MILLIS = "1";

  private final Topology topology;
  private final Inspector inspector;
  private final Node node;
  private final List<Call> calls = new ArrayList<>();

  private Pool.@Nullable Loan loan;
  private @Nullable Sent sent;
  private boolean doubtsTopology;
  private boolean metReplica;

  /** What is on its way. A position is -1 if that request was not sent. */
  private record Sent(Wire wire, Pipeline pipeline, Terms terms, int lookAt, int waitAt) {}

  Exchange(Topology topology, Inspector inspector, Node node) {
    this.topology = topology;
    this.inspector = inspector;
    this.node = node;
  }

  Node node() {
    return node;
  }

  void add(Call call) {
    calls.add(call);
  }

  void write(long now) {
    try {
      loan = node.pool.borrow();
      Wire wire = loan.wire();
      Terms terms = node.terms;
      boolean due = terms == null || terms.isDue(now);
      if (terms == null || (due && !terms.steady())) {
        wire.write(Info.REQUESTS);
        terms = inspector.look(node, wire.read());
        due = false;
      }
      if (admit(terms)) {
        send(wire, terms, due);
      }
    } catch (IOException | RuntimeException e) {
      broke(e);
    }
  }

  /** Ends the exchange, and returns whether the primaries should be found again. */
  boolean read() {
    try {
      if (sent != null) {
        receive(sent);
      }
    } catch (IOException | RuntimeException e) {
      broke(e);
    } finally {
      endLoan(true);
    }
    if (metReplica) {
      // The name that led here may lead to the new primary by now.
      node.failed();
    }
    return doubtsTopology || metReplica;
  }

  /** Drops the calls that these terms rule out, and returns whether any is left. */
  private boolean admit(Terms terms) {
    if (!terms.primary()) {
      calls.forEach(this::metReplica);
      return false;
    }
    String refusal = terms.refusal();
    if (refusal != null) {
      // Work that is under way must still be recorded, or its retry would run.
      calls.stream()
          .filter(call -> !call.continuesAHold())
          .forEach(call -> call.command.fail(new StoreException(refusal)));
      calls.removeIf(call -> call.command.isAnswered());
    }
    return !calls.isEmpty();
  }

  private void send(Wire wire, Terms terms, boolean look) throws IOException {
    Pipeline pipeline =
        new Pipeline(calls, terms.setReturnsLoser(), topology.isSharded() || node.oneKeyPerScript);
    int lookAt = look ? pipeline.append(Info.REQUESTS) : -1;
    int waitAt = -1;
    if (terms.replicas() > 0 && calls.stream().anyMatch(Call::needsConfirmation)) {
      String millis =
          terms.replicasOnline() < terms.replicas() ? HOPELESS_WAIT_MILLIS : WAIT_MILLIS;
      Request wait = Request.of(Request.Verb.WAIT, Integer.toString(terms.replicas()), millis);
      waitAt = pipeline.append(List.of(wait));
    }
    wire.write(pipeline.requests());
    sent = new Sent(wire, pipeline, terms, lookAt, waitAt);
  }

  private void receive(Sent sent) throws IOException {
    List<@Nullable Object> replies = sent.wire().read();
    endLoan(true);
    int lookAt = sent.lookAt();
    Terms terms =
        lookAt < 0
            ? sent.terms()
            : inspector.look(node, replies.subList(lookAt, lookAt + Info.REQUESTS.size()));
    Object waited = sent.waitAt() < 0 ? null : replies.get(sent.waitAt());
    sent.pipeline().deliver(replies, (call, reply) -> settle(call, reply, terms, waited));
  }

  private void settle(Call call, @Nullable Object reply, Terms terms, @Nullable Object waited) {
    Command command = call.command;
    try {
      if (reply instanceof Wire.ErrorReply error) {
        refused(call, error.text());
      } else if (call.continuesAHold()) {
        boolean applied = requireNonNull((Long) reply) == 1;
        if (!applied || !call.needsConfirmation() || isConfirmed(call, terms, waited)) {
          command.answerApplied(applied);
        }
      } else {
        Entry found = reply == null ? null : Encoding.decode((byte[]) reply);
        if (terms.refusal() != null) {
          command.fail(new StoreException(terms.refusal()));
        } else if (command.kind() == Kind.READ
            || (found != null && !found.token().equals(command.entry().token()))) {
          command.answerLive(found);
        } else if (found != null && !call.needsScript && terms.replicas() > 0) {
          // SET met its own entry and wrote nothing, so WAIT said nothing about that entry.
          call.needsScript = true;
        } else if (isConfirmed(call, terms, waited)) {
          command.answerLive(found != null ? found : command.entry());
        }
      }
    } catch (IOException | RuntimeException e) {
      command.fail(failure(e));
    }
  }

  /** Returns whether a write may be reported. If not, its call is failed or left to be resent. */
  private boolean isConfirmed(Call call, Terms terms, @Nullable Object waited) {
    if (!terms.primary()) {
      metReplica(call);
      return false;
    }
    if (terms.replicas() == 0 || (waited instanceof Long count && count >= terms.replicas())) {
      return true;
    }
    if (waited == null) {
      // This very exchange found the first replica.
      call.needsScript = true;
      return false;
    }
    doubtsTopology = true;
    node.terms = null;
    String seen = waited instanceof Wire.ErrorReply error ? error.text() : waited + " did";
    call.command.fail(
        failure(
            terms.replicas()
                + " of its replicas must confirm the write, or a failover could forget it, but "
                + seen
                + ". Restore the replica, or set replicas=0 to go without."));
    return false;
  }

  private void refused(Call call, String error) throws IOException {
    String[] words = error.split(" ", -1);
    switch (words[0]) {
      case "MOVED", "ASK" -> {
        call.redirect = topology.follow(node, call.command.key(), Address.parse(words[2]));
        call.asking = words[0].equals("ASK");
        doubtsTopology |= !call.asking;
        call.delay(failure("the nodes disagree on which of them serves the key"));
      }
      case "NOSCRIPT" -> call.needsScriptSource = true;
      case "CROSSSLOT" -> node.oneKeyPerScript = true;
      case "TRYAGAIN", "LOADING" -> call.delay(failure(error));
      case "CLUSTERDOWN", "MASTERDOWN" -> {
        doubtsTopology = true;
        call.fault(failure(error));
      }
      default -> {
        // Redis 6.2 puts a prefix before an error that comes from inside a script.
        if (error.contains("READONLY")) {
          metReplica(call);
        } else if (error.contains("non local key")) {
          // The key expired inside the script, while its slot was moving.
          call.delay(failure(error));
        } else {
          call.command.fail(failure(error));
        }
      }
    }
  }

  private void metReplica(Call call) {
    metReplica = true;
    call.delay(failure("it is a replica. Connect to the primary, or through Sentinel."));
  }

  private void broke(Exception cause) {
    boolean unsent = loan == null;
    endLoan(false);
    StoreException failure = failure(cause);
    if (Thread.currentThread().isInterrupted() && !(cause instanceof SocketTimeoutException)) {
      // An interrupt closes a virtual thread's socket, which says nothing about the server.
      calls.forEach(call -> call.delay(failure));
      return;
    }
    node.failed();
    doubtsTopology = true;
    for (Call call : calls) {
      if (cause instanceof Wire.ClosedException || (unsent && topology.mayBlock())) {
        call.fault(failure);
      } else {
        call.command.fail(failure);
      }
    }
  }

  private void endLoan(boolean reusable) {
    Pool.Loan ending = loan;
    loan = null;
    if (ending != null) {
      ending.end(reusable);
    }
  }

  private StoreException failure(String reason) {
    return new StoreException(node.name + ": " + reason);
  }

  private StoreException failure(Exception cause) {
    return new StoreException(node.name + ": " + cause.getMessage(), cause);
  }
}
