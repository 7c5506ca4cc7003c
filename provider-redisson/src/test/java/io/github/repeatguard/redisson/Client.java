package io.github.repeatguard.redisson;

import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisSentinel;
import java.io.IOException;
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

  static Wire wire(int port) throws IOException {
    return new OwnRedisson()
        .opener(new Address(Loopback.HOST, port), new Login(null, null, 0, false, null))
        .open();
  }

  static Borrowed lend(Consumer<Config> servers) {
    Config config = new Config().setNettyThreads(2).setThreads(2);
    servers.accept(config);
    RedissonClient redisson = Redisson.create(config);
    return new Borrowed(options -> RedissonLockProvider.of(redisson, options), redisson::shutdown);
  }

  private static String url(int port) {
    return "redis://" + Loopback.HOST + ":" + port;
  }
}
