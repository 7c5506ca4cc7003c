package io.github.repeatguard.internal.redis;

import java.util.OptionalInt;

/**
 * What a provider demands of its servers. Each provider's {@code RedisOptions} is its public face.
 *
 * @param replicas how many must confirm a write, or empty to go by what each primary has
 */
public record Requirements(OptionalInt replicas, boolean evictionAccepted, boolean lossAccepted) {
  public static final Requirements DEFAULTS = new Requirements(OptionalInt.empty(), false, false);

  public Requirements withReplicas(int count) {
    if (count < 0) {
      throw new IllegalArgumentException("replicas must be 0 or more, but is " + count);
    }
    return new Requirements(OptionalInt.of(count), evictionAccepted, lossAccepted);
  }

  public Requirements withEvictionAccepted(boolean accepted) {
    return new Requirements(replicas, accepted, lossAccepted);
  }

  public Requirements withLossAccepted(boolean accepted) {
    return new Requirements(replicas, evictionAccepted, accepted);
  }

  /** Sentinel counts as a replica, since a primary that it has just promoted has none yet. */
  public Requirements underSentinel(boolean sentinel) {
    return withLossAccepted(lossAccepted || sentinel);
  }
}
