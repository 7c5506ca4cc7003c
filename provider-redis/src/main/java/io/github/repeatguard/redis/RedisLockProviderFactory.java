package io.github.repeatguard.redis;

import io.github.repeatguard.internal.redis.RedisFactory;
import io.github.repeatguard.internal.redis.RedisProvider;
import io.github.repeatguard.internal.redis.Requirements;
import io.github.repeatguard.internal.redis.Servers;
import io.github.repeatguard.internal.redis.Topology;
import io.github.repeatguard.spi.LockProvider;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Builds a {@link RedisLockProvider} for a Redis URL. Its name is {@code redis}. */
public final class RedisLockProviderFactory extends RedisFactory {
  /** Called by {@link java.util.ServiceLoader}. */
  public RedisLockProviderFactory() {}

  @Override
  public String name() {
    return "redis";
  }

  @Override
  public LockProvider borrow(Object client, Requirements requirements) {
    return RedisLockProvider.borrow((UnifiedJedis) client, requirements);
  }

  @Override
  protected LockProvider open(Servers servers, Requirements requirements) {
    Topology topology = servers.topology(JedisWire::opener, JedisClusterCRC16::getSlot);
    return new RedisLockProvider(
        servers.name(), topology, RedisProvider.MAX_CONNECTIONS, requirements);
  }
}
