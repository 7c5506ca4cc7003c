package io.github.repeatguard.redisson;

import io.github.repeatguard.internal.redis.Requirements;

/** What a provider demands of its Redis servers. Instances are immutable. */
public final class RedisOptions {
  final Requirements requirements;

  private RedisOptions(Requirements requirements) {
    this.requirements = requirements;
  }

  /**
   * Confirms writes on one replica where the primary has any, and refuses a server that evicts or
   * that would forget its entries in a crash.
   */
  public static RedisOptions defaults() {
    return new RedisOptions(Requirements.DEFAULTS);
  }

  /**
   * Demands that this many replicas confirm each write, whether or not the primary has that many.
   * Zero turns confirmation off, and a failover can then forget a key that was granted.
   *
   * @throws IllegalArgumentException if {@code replicas} is negative
   */
  public RedisOptions withReplicas(int replicas) {
    return new RedisOptions(requirements.withReplicas(replicas));
  }

  /** Accepts a server that evicts keys when it is full, and so may let a repeat run. */
  public RedisOptions withEvictionAccepted(boolean accepted) {
    return new RedisOptions(requirements.withEvictionAccepted(accepted));
  }

  /**
   * Accepts a server with no append-only file and no replica, after whose crash repeats can run.
   */
  public RedisOptions withLossAccepted(boolean accepted) {
    return new RedisOptions(requirements.withLossAccepted(accepted));
  }
}
