package io.github.repeatguard.bootversions;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.redis.RedisLockProvider;
import io.github.repeatguard.redisson.RedissonLockProvider;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisCluster;
import io.github.repeatguard.testsupport.RedisNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.UnifiedJedis;

/** Both Redis providers, from a URL and through each kind of client that this version has. */
class RedisClientsTest {
  private static final String JEDIS = "redis.clients.jedis.";
  private static final AtomicInteger MOVES = new AtomicInteger();

  @Tag("redisson")
  @ParameterizedTest
  @ValueSource(strings = {"redis", "redisson"})
  void aUrlWorks(String provider) {
    Checks.assertGuards(RedisServers.PRIMARY.server().url(), provider);
    Checks.assertGuards(
        "redis-sentinel://" + RedisServers.at(RedisServers.SENTINEL.port()) + "/main", provider);
    Checks.assertGuards(RedisServers.CLUSTER.url(), provider);
  }

  @Test
  void aBorrowedJedisWorksThroughARestart() throws Exception {
    Class<?> type = Checks.firstPresent(JEDIS + "JedisPooled", JEDIS + "RedisClient");
    try (RedisNode redis = RedisNode.start(RedisNode.Settings.of(Map.of()));
        UnifiedJedis jedis = create(type, new HostAndPort(Loopback.HOST, redis.port()));
        LockProvider provider = RedisLockProvider.of(jedis);
        RepeatGuard guard = RepeatGuard.of(provider)) {
      Checks.assertGuards(guard);
      redis.server().restart();
      Checks.assertGuards(guard);
    }
  }

  @Test
  void aBorrowedJedisWorksThroughSentinel() throws Exception {
    Set<HostAndPort> sentinels =
        Set.of(new HostAndPort(Loopback.HOST, RedisServers.SENTINEL.port()));
    Class<?> type = Checks.firstPresent(JEDIS + "JedisSentineled", JEDIS + "RedisSentinelClient");
    JedisClientConfig plain = DefaultJedisClientConfig.builder().build();
    Object client;
    if (type.getSimpleName().equals("JedisSentineled")) {
      client =
          type.getConstructor(
                  String.class, JedisClientConfig.class, Set.class, JedisClientConfig.class)
              .newInstance("main", plain, sentinels, plain);
    } else {
      Object builder = type.getMethod("builder").invoke(null);
      builder.getClass().getMethod("masterName", String.class).invoke(builder, "main");
      builder.getClass().getMethod("sentinels", Set.class).invoke(builder, sentinels);
      client = builder.getClass().getMethod("build").invoke(builder);
    }
    try (UnifiedJedis jedis = (UnifiedJedis) client) {
      Checks.assertGuards(RedisLockProvider.of(jedis));
    }
  }

  @Test
  void aBorrowedJedisFollowsRedirectsToANewNode() throws Exception {
    Class<?> type = Checks.firstPresent(JEDIS + "RedisClusterClient", JEDIS + "JedisCluster");
    try (UnifiedJedis jedis =
        create(type, new HostAndPort(Loopback.HOST, RedisServers.clusterPort()))) {
      assertFollowsRedirects(RedisLockProvider.of(jedis), RedisServers.CLUSTER::addPrimary);
    }
  }

  @Tag("redisson")
  @Test
  void aBorrowedRedissonWorksAndFollowsRedirects() {
    Config single = new Config().setNettyThreads(2);
    single
        .useSingleServer()
        .setAddress(RedisServers.PRIMARY.server().url())
        .setConnectionMinimumIdleSize(1);
    Config cluster = new Config().setNettyThreads(2);
    cluster
        .useClusterServers()
        .setMasterConnectionMinimumIdleSize(1)
        .setSlaveConnectionMinimumIdleSize(1)
        .addNodeAddress("redis://" + RedisServers.at(RedisServers.clusterPort()));
    List<RedissonClient> clients = List.of(Redisson.create(single), Redisson.create(cluster));
    try {
      Checks.assertGuards(RedissonLockProvider.of(clients.get(0)));
      assertFollowsRedirects(
          RedissonLockProvider.of(clients.get(1)), () -> RedisServers.CLUSTER.primaryOf(0));
    } finally {
      clients.forEach(client -> client.shutdown(0, 5, TimeUnit.SECONDS));
    }
  }

  /** A held key meets ASK while its slot moves, and MOVED afterwards. */
  private static void assertFollowsRedirects(LockProvider provider, Supplier<RedisNode> target) {
    RedisCluster cluster = RedisServers.CLUSTER;
    String key =
        Stream.generate(() -> "moving:" + MOVES.incrementAndGet())
            .filter(name -> cluster.slotOf(name) > RedisCluster.SLOTS / 2)
            .findFirst()
            .orElseThrow();
    Entry entry = new Entry("token", new byte[0]);
    Runnable renew =
        () -> assertThat(provider.replace(key, "token", entry, Duration.ofMinutes(5))).isTrue();
    try (provider) {
      provider.acquire(key, entry, Duration.ofMinutes(5));
      cluster.moveSlot(cluster.slotOf(key), target.get(), renew);
      renew.run();
      renew.run();
    }
  }

  /** The clients of Jedis 6 have constructors, and their successors have factory methods. */
  private static UnifiedJedis create(Class<?> type, HostAndPort server) throws Exception {
    return (UnifiedJedis)
        (type.getSimpleName().startsWith("Jedis")
            ? type.getConstructor(HostAndPort.class).newInstance(server)
            : type.getMethod("create", HostAndPort.class).invoke(null, server));
  }
}
