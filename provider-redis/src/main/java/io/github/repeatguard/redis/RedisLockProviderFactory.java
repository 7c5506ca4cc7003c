package io.github.repeatguard.redis;

import io.github.repeatguard.internal.redis.RedisUrl;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;

/** Builds a {@link RedisLockProvider} for a Redis URL. Its name is {@code redis}. */
public final class RedisLockProviderFactory implements LockProviderFactory {
  /** Called by {@link java.util.ServiceLoader}. */
  public RedisLockProviderFactory() {}

  @Override
  public String name() {
    return "redis";
  }

  @Override
  public boolean accepts(String url) {
    return RedisUrl.accepts(url);
  }

  @Override
  public LockProvider create(String url) {
    return RedisLockProvider.open(new RedisUrl(url));
  }
}
