package io.github.repeatguard.internal.redis;

import io.github.repeatguard.redisson.RedisOptions;
import io.github.repeatguard.redisson.RedissonLockProvider;
import io.github.repeatguard.redisson.RedissonLockProviderFactory;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisSentinel;
import java.util.function.Consumer;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson, for the tests that both providers share. It keeps its re-sends and replica reads. */
final class Client {
  static final LockProviderFactory FACTORY = new RedissonLockProviderFactory();

  private Client() {}

  static Borrowed standalone(int port) {
    return lend(
        config -> config.useSingleServer().setAddress(url(port)).setConnectionMinimumIdleSize(1));
  }

  static Borrowed cluster(int port) {
    return lend(
        config ->
            config
                .useClusterServers()
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1)
                .addNodeAddress(url(port)));
  }

  static Borrowed sentinel(int port) {
    return lend(
        config ->
            config
                .useSentinelServers()
                .setMasterName(RedisSentinel.NAME)
                .addSentinelAddress(url(port)));
  }

  static Borrowed lend(Consumer<Config> servers) {
    Config config = new Config().setNettyThreads(2).setThreads(2);
    servers.accept(config);
    RedissonClient redisson = Redisson.create(config);
    return new Borrowed(
        wanted -> RedissonLockProvider.of(redisson, options(wanted)), redisson::shutdown);
  }

  private static String url(int port) {
    return "redis://" + Loopback.HOST + ":" + port;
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
