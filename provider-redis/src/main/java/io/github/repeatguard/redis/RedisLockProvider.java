package io.github.repeatguard.redis;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.redis.RedisProvider;
import io.github.repeatguard.internal.redis.RedisUrl;
import io.github.repeatguard.internal.redis.Requirements;
import io.github.repeatguard.internal.redis.Topology;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Keeps entries in Redis 6.2 or later, or in Valkey, through Jedis. It stores the same bytes as the
 * Redisson provider, so the two exclude each other.
 */
public final class RedisLockProvider extends RedisProvider {
  private RedisLockProvider(
      String store, Topology topology, int connections, Requirements requirements) {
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
    BorrowedJedis borrowed = BorrowedJedis.of(requireNonNull(client, "client"));
    return new RedisLockProvider(
        "Redis", borrowed.topology(), borrowed.connections(), options.requirements);
  }

  static RedisLockProvider open(RedisUrl url) {
    Topology topology = url.topology(JedisWire::opener, JedisClusterCRC16::getSlot);
    return new RedisLockProvider(url.toString(), topology, MAX_CONNECTIONS, url.requirements());
  }
}
