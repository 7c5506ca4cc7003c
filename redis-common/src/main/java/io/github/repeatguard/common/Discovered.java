package io.github.repeatguard.common;

import java.io.IOException;
import java.lang.System.Logger.Level;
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
abstract class Discovered<V> implements Topology {
  private static final System.Logger LOG = System.getLogger("io.github.repeatguard");

  /** While a primary is down, every batch asks for a refresh. */
  private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final Function<Address, Pool> pools;
  private final Map<Address, Node> nodes = new ConcurrentHashMap<>();
  private final ReentrantLock asking = new ReentrantLock();
  private volatile @Nullable V view;

  // Guarded by asking.
  private long refreshedAt = System.nanoTime() - FRESH_NANOS;
  private int turn;

  Discovered(Function<Address, Pool> pools) {
    this.pools = pools;
  }

  /** Returns the servers that can be asked. */
  abstract List<Node> advisers(@Nullable V last);

  abstract V ask(Node adviser) throws IOException;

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

  final Node node(Address address) {
    return nodes.computeIfAbsent(address, at -> new Node(at.toString(), pools.apply(at)));
  }

  @Override
  public final void refresh() {
    asking.lock();
    try {
      if (System.nanoTime() - refreshedAt >= FRESH_NANOS) {
        // The last adviser may be the one that is cut off from the news.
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
      LOG.log(Level.DEBUG, "Keeping the last known Redis primaries", e);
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
    for (Node adviser : advisers(view)) {
      (adviser.isSuspect(now) ? suspects : trusted).add(adviser);
    }
    Collections.rotate(trusted, turn);
    trusted.addAll(suspects);
    IOException failure = new IOException("no server is known");
    for (Node adviser : trusted) {
      try {
        V answer = ask(adviser);
        view = answer;
        return answer;
      } catch (IOException | RuntimeException e) {
        failure =
            new IOException(
                "no server names the primary. " + adviser.name + ": " + e.getMessage(), e);
      }
      if (Thread.currentThread().isInterrupted()) {
        break;
      }
    }
    throw failure;
  }
}
