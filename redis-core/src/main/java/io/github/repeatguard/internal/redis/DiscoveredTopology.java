package io.github.repeatguard.internal.redis;

import io.github.repeatguard.internal.event.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A topology that is learned by asking any of several servers.
 *
 * @param <V> the last answer
 */
abstract class DiscoveredTopology<V> implements Topology {

  /** While a primary is down, every batch asks for a refresh. */
  private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long LOCK_MILLIS = 200;

  private final Function<Address, Pool> pools;
  private final Map<Address, Node> nodes = new ConcurrentHashMap<>();
  private final ReentrantLock asking = new ReentrantLock();
  private volatile @Nullable V view;

  // Guarded by asking.
  private long refreshedAt = System.nanoTime() - FRESH_NANOS;
  private int turn;

  DiscoveredTopology(Function<Address, Pool> pools) {
    this.pools = pools;
  }

  /** Returns the servers that can be asked. */
  abstract List<Node> informants(@Nullable V last);

  abstract V ask(Node informant) throws IOException;

  /** Returns the last answer, and asks only if there has been none. */
  final V view() throws IOException {
    V known = view;
    if (known != null) {
      return known;
    }
    asking.lock();
    try {
      known = view;
      return known != null ? known : askInTurn();
    } finally {
      asking.unlock();
    }
  }

  final @Nullable V lastView() {
    return view;
  }

  final Node node(Address address) {
    return nodes.computeIfAbsent(address, at -> new Node(at.toString(), pools.apply(at)));
  }

  @Override
  public final void refresh() {
    try {
      // Whoever has the lock may be asking a silent server.
      if (!asking.tryLock(LOCK_MILLIS, TimeUnit.MILLISECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    try {
      if (System.nanoTime() - refreshedAt >= FRESH_NANOS) {
        // Start with another server, since the last one may be cut off and know of no failover.
        turn++;
        poll();
        refreshedAt = System.nanoTime();
      }
    } finally {
      asking.unlock();
    }
  }

  @Override
  public final void poll() {
    asking.lock();
    try {
      askInTurn();
    } catch (IOException | RuntimeException e) {
      Log.debug("Keeping the last known Redis primaries", e);
    } finally {
      asking.unlock();
    }
  }

  @Override
  public void close() {
    nodes.values().forEach(node -> node.pool.close());
  }

  private V askInTurn() throws IOException {
    List<Node> trusted = new ArrayList<>();
    List<Node> suspects = new ArrayList<>();
    long now = System.nanoTime();
    for (Node informant : informants(view)) {
      (informant.isSuspect(now) ? suspects : trusted).add(informant);
    }
    Collections.rotate(trusted, turn);
    trusted.addAll(suspects);
    IOException failure = new IOException("no server is known");
    for (Node informant : trusted) {
      try {
        V answer = ask(informant);
        view = answer;
        return answer;
      } catch (IOException | RuntimeException e) {
        failure =
            new IOException(
                "no server names the primary. " + informant.name + ": " + e.getMessage(), e);
      }
      if (Thread.currentThread().isInterrupted()) {
        break;
      }
    }
    throw failure;
  }
}
