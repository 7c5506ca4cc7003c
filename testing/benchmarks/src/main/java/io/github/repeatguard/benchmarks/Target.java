package io.github.repeatguard.benchmarks;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The multiple of a rival's throughput that RepeatGuard aims for in the race.
 *
 * @param peer the rival's name, or null for the fastest peer
 */
record Target(double ratio, @Nullable String peer) {
  /** Returns a provider's target. With none, the provider does not race under that load. */
  static Optional<Target> of(String provider, Load load) {
    boolean jedisOrZooKeeper = provider.equals("redis") || provider.equals("zookeeper");
    if (load == Load.DELAYED) {
      return jedisOrZooKeeper ? Optional.of(new Target(0.97, null)) : Optional.empty();
    }
    return Optional.of(
        switch (provider) {
          case "redis", "zookeeper" -> pick(load, new Target(0.9, null), 3, 5);
          case "jdbc" -> pick(load, new Target(1, null), 6, 10);
          case "redisson" -> pick(load, new Target(1.3, RedisField.RLOCK), 2, 5);
          case "hazelcast" -> pick(load, new Target(0.85, HazelcastField.MAP_LOCK), 1, 1);
          default ->
              throw new IllegalArgumentException("The provider " + provider + " has no race");
        });
  }

  private static Target pick(Load load, Target alone, double servlet, double thousand) {
    return switch (load) {
      case ONE, DELAYED -> alone;
      case SERVLET -> new Target(servlet, null);
      case VIRTUAL, ASYNC -> new Target(thousand, null);
      case STORM -> new Target(4, null);
    };
  }
}
