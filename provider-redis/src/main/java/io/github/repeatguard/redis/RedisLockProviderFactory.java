package io.github.repeatguard.redis;

import io.github.repeatguard.internal.redis.RedisFactory;
import io.github.repeatguard.internal.redis.Requirements;
import io.github.repeatguard.internal.redis.Servers;
import io.github.repeatguard.spi.LockProvider;
import redis.clients.jedis.UnifiedJedis;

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
    return RedisLockProvider.open(servers, requirements);
  }
}
