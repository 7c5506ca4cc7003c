package io.github.repeatguard.internal.redis;

import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.List;

/** Decides whether a call that went wrong in an exchange fails or is sent again, and how. */
final class Setbacks {
  private final Topology topology;
  private final Node node;
  private boolean doubtsTopology;
  private boolean metReplica;

  Setbacks(Topology topology, Node node) {
    this.topology = topology;
    this.node = node;
  }

  void refused(Call call, String error) throws IOException {
    String[] words = error.split(" ", -1);
    switch (words[0]) {
      case "MOVED", "ASK" -> {
        call.redirect = topology.follow(node, Address.parse(words[2]));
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
      default -> refusedOtherwise(call, error);
    }
  }

  /** These errors are searched, since Redis 6.2 puts a prefix before one from inside a script. */
  private void refusedOtherwise(Call call, String error) {
    boolean acquires = call.command.kind() == Kind.ACQUIRE;
    if (error.contains("READONLY")) {
      metReplica(call);
    } else if (error.contains("WRONGTYPE")) {
      throw Encoding.foreign("WRONGTYPE");
    } else if (error.contains("non local key")) {
      // The key expired inside the script, while its slot was moving.
      call.delay(failure(error));
    } else if (call.denial != null) {
      call.command.fail(call.denial);
    } else if (acquires && error.contains("OOM ")) {
      call.deny(failure(error), Request.Verb.GETEX);
    } else if (acquires && (error.contains("MISCONF") || error.contains("NOREPLICAS"))) {
      // Such a server takes no writes at all, and counts GETEX as one.
      call.deny(failure(error), Request.Verb.GET);
    } else if (call.sharedScript) {
      // One key that is forbidden to this user fails a whole script.
      call.needsOwnScript = true;
      call.delay(failure(error));
    } else {
      if (call.continuesAClaim()) {
        node.trial = Trial.NONE;
      }
      call.command.fail(failure(error));
    }
  }

  void metReplica(Call call) {
    metReplica = true;
    call.delay(failure("it is a replica. Connect to the primary, or through Sentinel."));
  }

  void unconfirmed(Call call, int replicas, Object waited) {
    doubtsTopology = true;
    node.assessment = null;
    if (waited instanceof Wire.ErrorReply) {
      node.trial = Trial.NONE;
    }
    String seen = waited instanceof Wire.ErrorReply error ? error.text() : waited + " did";
    call.command.fail(
        failure(
            replicas
                + " of its replicas must confirm the write, or a failover could forget it, but "
                + seen
                + ". Restore the replica, or set replicas=0 to go without."));
  }

  void connectionBroke(List<Call> calls, Exception cause, boolean unsent) {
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

  /** Ends the exchange, and returns whether the primaries should be found again. */
  boolean finish() {
    if (metReplica) {
      // The name that led here may lead to the new primary by now.
      node.failed();
    }
    return doubtsTopology || metReplica;
  }

  StoreException failure(Exception cause) {
    return new StoreException(node.name + ": " + cause.getMessage(), cause);
  }

  private StoreException failure(String reason) {
    return new StoreException(node.name + ": " + reason);
  }
}
