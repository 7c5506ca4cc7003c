package io.github.repeatguard.benchmarks;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.util.ConcurrencyUtil;
import com.hazelcast.map.IMap;
import io.github.repeatguard.benchmarks.Contender.Pool;
import java.net.URI;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import net.javacrumbs.shedlock.provider.hazelcast4.HazelcastLockProvider;

/** The peers on Hazelcast, as clients of one member. Each has a map of its own name. */
final class HazelcastField extends Field {
  private static final String MAP_LOCK = "imap-trylock";
  private static final long LEASE = Contender.LEASE.toSeconds();

  private final Executor usualExecutor = ConcurrencyUtil.getDefaultAsyncExecutor();
  private final URI url;
  private final HazelcastInstance client;

  HazelcastField(String url) {
    this.url = URI.create(url);
    this.client = connect(new ClientConfig());
  }

  @Override
  List<Contender> rivals(Variant variant) {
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
            variant,
            pools.apply(
                each ->
                    Peers.shedLock(new HazelcastLockProvider(each, Contender.SHEDLOCK), variant))),
        Contender.mutex(MAP_LOCK, pools.apply(each -> mapLock(each.getMap(MAP_LOCK)))),
        Contender.bare(variant, pools.apply(each -> bare(each.getMap(Contender.BARE), variant))));
  }

  /**
   * No conditional write can be sent without waiting, so a put that returns the old value stands
   * in.
   */
  @Override
  Pipeline pipeline(Variant variant) {
    IMap<String, String> map = client.getMap(Contender.BARE);
    long window = variant.window().toSeconds();
    return names -> {
      // On two cores the default starts a thread for each reply. Clearing puts it back.
      ConcurrencyUtil.setDefaultAsyncExecutor(Runnable::run);
      names.stream()
          .map(name -> map.putAsync(name, "running", LEASE, TimeUnit.SECONDS))
          .toList()
          .forEach(reply -> reply.toCompletableFuture().join());
      names.stream()
          .map(name -> map.setAsync(name, "done", window, TimeUnit.SECONDS))
          .toList()
          .forEach(reply -> reply.toCompletableFuture().join());
    };
  }

  @Override
  void clear(String contender) {
    ConcurrencyUtil.setDefaultAsyncExecutor(usualExecutor);
    boolean ours = contender.startsWith(Contender.REPEATGUARD);
    client.getMap(ours ? Contender.REPEATGUARD : contender).clear();
  }

  @Override
  long entries() {
    return client.getMap(Contender.REPEATGUARD).size();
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

  private static Contender.Guard bare(IMap<String, String> map, Variant variant) {
    long window = variant.window().toSeconds();
    return (request, action) -> {
      String name = request.lockName();
      if (map.putIfAbsent(name, "running", LEASE, TimeUnit.SECONDS) == null) {
        action.run();
        map.set(name, "done", window, TimeUnit.SECONDS);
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
