package io.github.repeatguard.redisson;

import io.github.repeatguard.internal.redis.RedisUrl;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;

/** Builds a {@link RedissonLockProvider} for a Redis URL. Its name is {@code redisson}. */
public final class RedissonLockProviderFactory implements LockProviderFactory {
  /** Called by {@link java.util.ServiceLoader}. */
  public RedissonLockProviderFactory() {}

  @Override
  public String name() {
    return "redisson";
  }

  @Override
  public boolean accepts(String url) {
    return RedisUrl.accepts(url);
  }

  @Override
  public LockProvider create(String url) {
    return RedissonLockProvider.open(new RedisUrl(url));
  }
}
