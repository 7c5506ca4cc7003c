package io.github.repeatguard.common;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.GroupingLockProvider;
import io.github.repeatguard.spi.LockProvider;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** Sends a batch to its primaries, all at once, and sends again whatever a server turned away. */
final class Dispatcher {
  /** Large enough to spread a round trip's cost, and small enough for a script of a millisecond. */
  private static final int MAX_COMMANDS = 256;

  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(4_500);
  private static final int ROUNDS_WITHOUT_PAUSE = 3;
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
  private static final long START_UP_SECONDS = 5;

  static final int MAX_CONNECTIONS = 32;
  static final Duration POLL_PAUSE = Duration.ofSeconds(1);

  private final Topology topology;
  private final Inspector inspector;

  Dispatcher(Topology topology, RedisOptions options) {
    this.topology = topology;
    this.inspector = new Inspector(requireNonNull(options, "options"));
  }

  static GroupingLockProvider.Limits limits(Topology topology, int connections) {
    return new GroupingLockProvider.Limits(connections, MAX_COMMANDS, !topology.mayBlock());
  }

  /**
   * Looks at each primary that answers soon enough. The others are looked at before their first
   * command.
   *
   * @throws IllegalStateException after closing {@code provider}, if one of them is unfit
   */
  void checkServers(LockProvider provider) {
    FutureTask<Optional<String>> check = new FutureTask<>(this::firstRefusal);
    Thread thread = new Thread(check, "repeatguard-redis-start");
    thread.setDaemon(true);
    thread.start();
    Optional<String> refusal = Optional.empty();
    try {
      refusal = check.get(START_UP_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException down) {
      check.cancel(true);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (refusal.isPresent()) {
      provider.close();
      throw new IllegalStateException("Cannot use " + provider + ": " + refusal.get());
    }
  }

  void send(List<Command> batch) throws IOException {
    List<Call> calls = new ArrayList<>(batch.size());
    for (Command command : batch) {
      calls.add(new Call(command));
    }
    long start = System.nanoTime();
    long now = start;
    boolean interrupted = false;
    try {
      for (int round = 1; ; round++) {
        if (sendOnce(calls, now)) {
          topology.refresh();
        }
        if (allAnswered(calls)) {
          return;
        }
        calls.removeIf(call -> call.command.isAnswered());
        interrupted |= Thread.interrupted();
        if (round >= ROUNDS_WITHOUT_PAUSE) {
          LockSupport.parkNanos(PAUSE_NANOS);
        }
        now = System.nanoTime();
        if (now - start > PATIENCE_NANOS) {
          calls.forEach(Call::giveUp);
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
  private boolean sendOnce(List<Call> calls, long now) throws IOException {
    List<Exchange> exchanges = new ArrayList<>(1);
    Node sole = topology.isSharded() ? null : topology.primaryOf("");
    for (Call call : calls) {
      Node node = sole != null ? sole : call.redirect;
      if (node == null) {
        call.asking = false;
        node = topology.primaryOf(call.command.key());
      }
      call.redirect = null;
      exchangeWith(node, exchanges).add(call);
    }
    if (exchanges.size() > 1) {
      // Batches borrow in one order, so they cannot deadlock over the pools of a borrowed client.
      exchanges.sort(Comparator.comparing(exchange -> exchange.node().name));
    }
    for (Exchange exchange : exchanges) {
      exchange.write(now);
    }
    boolean doubt = false;
    for (Exchange exchange : exchanges) {
      doubt |= exchange.read();
    }
    return doubt;
  }

  private Exchange exchangeWith(Node node, List<Exchange> exchanges) {
    for (Exchange exchange : exchanges) {
      if (exchange.node() == node) {
        return exchange;
      }
    }
    Exchange exchange = new Exchange(topology, inspector, node);
    exchanges.add(exchange);
    return exchange;
  }

  private static boolean allAnswered(List<Call> calls) {
    for (Call call : calls) {
      if (!call.command.isAnswered()) {
        return false;
      }
    }
    return true;
  }

  private Optional<String> firstRefusal() throws IOException {
    for (Node node : topology.primaries()) {
      String refusal = inspector.look(node, node.ask(Info.REQUESTS)).refusal();
      if (refusal != null) {
        return Optional.of(refusal);
      }
    }
    return Optional.empty();
  }
}
