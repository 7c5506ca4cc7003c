package io.github.repeatguard.redisson;

import io.github.repeatguard.internal.redis.RedisFactory;
import io.github.repeatguard.internal.redis.Requirements;
import io.github.repeatguard.internal.redis.Servers;
import io.github.repeatguard.internal.redis.Topology;
import io.github.repeatguard.spi.LockProvider;
import org.redisson.api.RedissonClient;

/** Builds a {@link RedissonLockProvider} for a Redis URL. Its name is {@code redisson}. */
public final class RedissonLockProviderFactory extends RedisFactory {
  /** Called by {@link java.util.ServiceLoader}. */
  public RedissonLockProviderFactory() {}

  @Override
  public String name() {
    return "redisson";
  }

  @Override
  public LockProvider borrow(Object client, Requirements requirements) {
    return RedissonLockProvider.borrow((RedissonClient) client, requirements);
  }

  @Override
  protected LockProvider open(Servers servers, Requirements requirements) {
    OwnRedisson client = new OwnRedisson();
    Topology topology = servers.topology(client::opener, RedissonWire::slotOf);
    return new RedissonLockProvider(servers.name(), topology, requirements, client::close);
  }
}
