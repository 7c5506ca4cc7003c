package io.github.repeatguard.hazelcast;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.testsupport.HazelcastMember;
import io.github.repeatguard.testsupport.Loopback;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;

/** Members, clients and providers on loopback, which are closed together. */
final class Clusters implements AutoCloseable {
  private final Deque<Runnable> closers = new ConcurrentLinkedDeque<>();

  static String url(int port) {
    return "hazelcast://" + Loopback.HOST + ":" + port + "/" + HazelcastMember.CLUSTER;
  }

  HazelcastInstance member(int port, Consumer<Config> change, int... peers) {
    Config config =
        HazelcastMember.config(port, peers)
            .setProperty("hazelcast.wait.seconds.before.join", "0")
            .setProperty("hazelcast.partition.count", "23");
    change.accept(config);
    return kept(Hazelcast.newHazelcastInstance(config));
  }

  HazelcastInstance client(int port, Consumer<ClientConfig> change) {
    ClientConfig config = new ClientConfig().setClusterName(HazelcastMember.CLUSTER);
    config.getNetworkConfig().addAddress(Loopback.HOST + ":" + port);
    config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
    config.getConnectionStrategyConfig().getConnectionRetryConfig().setInitialBackoffMillis(100);
    change.accept(config);
    return kept(HazelcastClient.newHazelcastClient(config));
  }

  LockProvider provider(String url) {
    return provider(new HazelcastLockProviderFactory().create(url));
  }

  LockProvider provider(LockProvider provider) {
    closers.push(provider::close);
    return provider;
  }

  @Override
  public void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }

  private HazelcastInstance kept(HazelcastInstance instance) {
    closers.push(instance.getLifecycleService()::terminate);
    return instance;
  }
}
