package io.github.repeatguard.common;

import java.util.OptionalInt;

/** What a provider demands of its Redis servers. Instances are immutable. */
public final class RedisOptions {
  private static final RedisOptions DEFAULTS = new RedisOptions(OptionalInt.empty(), false);

  private final OptionalInt replicas;
  private final boolean evictionAccepted;

  private RedisOptions(OptionalInt replicas, boolean evictionAccepted) {
    this.replicas = replicas;
    this.evictionAccepted = evictionAccepted;
  }

  /** Confirms writes on one replica where the primary has any, and refuses a server that evicts. */
  public static RedisOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Demands that this many replicas confirm each write, whether or not the primary has that many.
   * Zero turns confirmation off, and a failover can then forget a key that was granted.
   *
   * @throws IllegalArgumentException if {@code replicas} is negative
   */
  public RedisOptions withReplicas(int replicas) {
    if (replicas < 0) {
      throw new IllegalArgumentException("replicas must be 0 or more, but is " + replicas);
    }
    return new RedisOptions(OptionalInt.of(replicas), evictionAccepted);
  }

  /** Accepts a server that evicts keys when it is full, and so may let a repeat run. */
  public RedisOptions withEvictionAccepted(boolean accepted) {
    return new RedisOptions(replicas, accepted);
  }

  OptionalInt replicas() {
    return replicas;
  }

  boolean evictionAccepted() {
    return evictionAccepted;
  }
}
