package io.github.repeatguard.spring.store;

import io.github.repeatguard.internal.redis.RedisFactory;
import io.github.repeatguard.internal.redis.Requirements;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spring.RepeatGuardProperties;
import org.springframework.beans.BeanUtils;

/** Opens a Redis provider with the starter's options. Only loaded where such a provider is. */
final class RedisStore {
  private final RedisFactory factory;
  private final Requirements requirements;

  RedisStore(Class<?> factoryType, RepeatGuardProperties properties) {
    factory = (RedisFactory) BeanUtils.instantiateClass(factoryType);
    Integer replicas = properties.redis().replicas();
    requirements =
        (replicas == null ? Requirements.DEFAULTS : Requirements.DEFAULTS.withReplicas(replicas))
            .withEvictionAccepted(properties.redis().acceptEviction())
            .withLossAccepted(properties.acceptLoss());
  }

  LockProvider borrow(Object client) {
    return factory.borrow(client, requirements);
  }

  LockProvider open(BootRedis redis) {
    return factory.create(redis.servers(), requirements);
  }
}
