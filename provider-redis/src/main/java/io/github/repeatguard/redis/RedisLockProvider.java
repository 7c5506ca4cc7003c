package io.github.repeatguard.redis;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.redis.RedisProvider;
import io.github.repeatguard.internal.redis.Requirements;
import io.github.repeatguard.internal.redis.Topology;
import redis.clients.jedis.UnifiedJedis;

/**
 * Keeps entries in Redis 6.2 or later, or in Valkey, through Jedis. It stores the same bytes as the
 * Redisson provider, so the two exclude each other.
 */
public final class RedisLockProvider extends RedisProvider {
  RedisLockProvider(String store, Topology topology, int connections, Requirements requirements) {
    super(store, topology, connections, requirements, () -> {});
  }

  /** Like {@link #of(UnifiedJedis, RedisOptions)}, with {@link RedisOptions#defaults}. */
  public static RedisLockProvider of(UnifiedJedis client) {
    return of(client, RedisOptions.defaults());
  }

  /**
   * Borrows a standalone, Sentinel or Cluster client, which {@link #close} leaves open.
   *
   * @throws IllegalStateException if a server answers and is unfit, such as one that evicts
   */
  public static RedisLockProvider of(UnifiedJedis client, RedisOptions options) {
    return borrow(requireNonNull(client, "client"), options.requirements);
  }

  static RedisLockProvider borrow(UnifiedJedis client, Requirements requirements) {
    BorrowedJedis borrowed = BorrowedJedis.of(client);
    return new RedisLockProvider(
        "Redis",
        borrowed.topology(),
        borrowed.connections(),
        requirements.underSentinel(BorrowedJedis.usesSentinel(client)));
  }
}
