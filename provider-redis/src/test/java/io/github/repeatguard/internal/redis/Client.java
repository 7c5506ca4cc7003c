package io.github.repeatguard.internal.redis;

import io.github.repeatguard.redis.RedisLockProvider;
import io.github.repeatguard.redis.RedisLockProviderFactory;
import io.github.repeatguard.redis.RedisOptions;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisSentinel;
import java.util.Set;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.UnifiedJedis;

/** Jedis, for the tests that both providers share. */
final class Client {
  static final LockProviderFactory FACTORY = new RedisLockProviderFactory();

  private Client() {}

  /** Its sockets have no time-out, so the provider must bring its own. */
  static Borrowed standalone(int port) {
    return lend(
        RedisClient.builder()
            .hostAndPort(Loopback.HOST, port)
            .clientConfig(DefaultJedisClientConfig.builder().socketTimeoutMillis(0).build())
            .build());
  }

  static Borrowed cluster(int port) {
    return lend(RedisClusterClient.create(new HostAndPort(Loopback.HOST, port)));
  }

  static Borrowed sentinel(int port) {
    return lend(
        RedisSentinelClient.builder()
            .masterName(RedisSentinel.NAME)
            .sentinels(Set.of(new HostAndPort(Loopback.HOST, port)))
            .build());
  }

  private static Borrowed lend(UnifiedJedis jedis) {
    return new Borrowed(wanted -> RedisLockProvider.of(jedis, options(wanted)), jedis::close);
  }

  private static RedisOptions options(Requirements wanted) {
    RedisOptions options =
        RedisOptions.defaults()
            .withEvictionAccepted(wanted.evictionAccepted())
            .withLossAccepted(wanted.lossAccepted());
    return wanted.replicas().isEmpty()
        ? options
        : options.withReplicas(wanted.replicas().getAsInt());
  }
}
