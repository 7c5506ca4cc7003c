package io.github.repeatguard.benchmarks;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.github.repeatguard.benchmarks.Contender.Pool;
import java.net.URI;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import net.javacrumbs.shedlock.provider.hazelcast4.HazelcastLockProvider;

/** The peers on Hazelcast, as clients of one member. Each has a map of its own name. */
final class HazelcastField extends Field {
  static final String MAP_LOCK = "imap-trylock";
  private static final long LEASE = Contender.LEASE.toSeconds();

  private final URI url;
  private final HazelcastInstance client;

  HazelcastField(String url) {
    this.url = URI.create(url);
    this.client = connect(new ClientConfig());
  }

  @Override
  List<Contender> peers() {
    // The one setting for speed that RepeatGuard's own client has.
    HazelcastInstance tuned =
        connect(new ClientConfig().setProperty("hazelcast.client.response.thread.count", "0"));
    Function<Function<HazelcastInstance, Contender.Guard>, List<Pool>> pools =
        guardOn ->
            List.of(
                new Pool("default", guardOn.apply(client)),
                new Pool("tuned, no response threads", guardOn.apply(tuned)));
    return List.of(
        Contender.shedLock(
            pools.apply(
                each -> Peers.shedLock(new HazelcastLockProvider(each, Contender.SHEDLOCK)))),
        Contender.mutex(MAP_LOCK, pools.apply(each -> mapLock(each.getMap(MAP_LOCK)))));
  }

  @Override
  void clear(String contender) {
    boolean ours = contender.startsWith(Contender.REPEATGUARD);
    client.getMap(ours ? Contender.REPEATGUARD : contender).clear();
  }

  private static Contender.Guard mapLock(IMap<String, String> map) {
    return (request, action) -> {
      String name = request.lockName();
      if (map.tryLock(name, 0, TimeUnit.SECONDS, LEASE, TimeUnit.SECONDS)) {
        try {
          action.run();
        } finally {
          map.unlock(name);
        }
      }
    };
  }

  private HazelcastInstance connect(ClientConfig config) {
    config.setClusterName(url.getPath().substring(1));
    config.setProperty("hazelcast.phone.home.enabled", "false");
    config.getNetworkConfig().addAddress(url.getAuthority());
    config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
    config
        .getConnectionStrategyConfig()
        .getConnectionRetryConfig()
        .setClusterConnectTimeoutMillis(60_000);
    HazelcastInstance instance = HazelcastClient.newHazelcastClient(config);
    own(instance::shutdown);
    return instance;
  }
}
