package io.github.repeatguard.internal.redis;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Knows which server is the primary for a key. */
public interface Topology {
  Node primaryOf(String key) throws IOException;

  List<Node> primaries() throws IOException;

  /** Returns a key's primary among several as it was last known, or null. It asks no server. */
  default @Nullable Node shardOf(String key) {
    return null;
  }

  /** Returns whether keys live in slots, so that a script may touch only one. */
  default boolean isSharded() {
    return false;
  }

  /** Returns whether finding a primary may mean waiting for one silent server after another. */
  default boolean mayBlock() {
    return true;
  }

  /** Finds the primaries again, after one of them failed or turned out not to be one. */
  default void refresh() {}

  /** Runs every second in the background, if {@link #needsPolling}. */
  default void poll() {}

  default boolean needsPolling() {
    return false;
  }

  /** Returns the node that a {@code MOVED} or {@code ASK} reply names. */
  default Node follow(Node from, Address target) throws IOException {
    throw new IOException(
        "it is a node of a Redis Cluster. Use a redis-cluster:// URL or a cluster client.");
  }

  void close();
}
