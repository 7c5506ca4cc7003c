package io.github.repeatguard.internal.redis;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.GroupingLockProvider;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** A provider on Redis, through whichever client made its topology. */
public abstract class RedisProvider extends GroupingLockProvider {
  /** To each primary. */
  public static final int MAX_CONNECTIONS = 32;

  /** Large enough to spread a round trip's cost, and small enough for a script of a millisecond. */
  private static final int MAX_COMMANDS = 256;

  final Topology topology;
  private final Inspector inspector;
  private final Requirements requirements;
  private final Runnable endThreads;

  /**
   * Inspects each primary that answers soon enough, and the others before their first command.
   *
   * @param endThreads ends what the provider started for its client
   * @throws IllegalStateException if a primary is unfit
   */
  @SuppressWarnings("this-escape") // the subclasses add no state
  protected RedisProvider(
      String store,
      Topology topology,
      int connections,
      Requirements requirements,
      Runnable endThreads) {
    super(store, new Limits(connections, MAX_COMMANDS, !topology.mayBlock()));
    this.topology = topology;
    this.inspector = new Inspector(requirements);
    this.requirements = requirements;
    this.endThreads = endThreads;
    String refusal = refusalIfUp();
    if (refusal != null) {
      close();
      throw new IllegalStateException("Cannot use " + store + ": " + refusal);
    }
    if (topology.needsPolling()) {
      sweepEvery(Duration.ofSeconds(1), topology::poll);
    }
  }

  @Override
  protected final void send(List<Command> batch) throws IOException {
    new Dispatch(topology, inspector, batch).run();
  }

  @Override
  protected final @Nullable Object shardOf(String key) {
    return topology.shardOf(key);
  }

  @Override
  public final Map<String, String> safetyChecks() {
    OptionalInt replicas = requirements.replicas();
    return Map.of(
        "eviction", requirements.evictionAccepted() ? "not checked" : "checked",
        "persistence", requirements.lossAccepted() ? "not checked" : "checked",
        "confirmingReplicas",
            replicas.isEmpty() ? "1 where there is one" : String.valueOf(replicas.getAsInt()),
        "objection", requireNonNullElse(refusalIfUp(), "none known"));
  }

  @Override
  protected final void closeClient() {
    topology.close();
    endThreads.run();
  }

  private @Nullable String refusalIfUp() {
    FutureTask<@Nullable String> check = new FutureTask<>(this::firstRefusal);
    Deadline.startThread(check);
    try {
      return Deadline.await(check);
    } catch (ExecutionException | SocketTimeoutException down) {
      check.cancel(true);
      if (down.getCause() instanceof LinkageError wrongVersion) {
        close();
        throw wrongVersion;
      }
      return null;
    }
  }

  private @Nullable String firstRefusal() throws IOException {
    for (Node node : topology.primaries()) {
      String refusal = node.ask(wire -> inspector.inspect(node, wire, "")).refusal();
      if (refusal != null) {
        return refusal;
      }
    }
    return null;
  }
}
