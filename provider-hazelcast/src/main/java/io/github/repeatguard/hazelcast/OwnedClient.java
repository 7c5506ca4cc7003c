package io.github.repeatguard.hazelcast;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.ClientNetworkConfig;
import com.hazelcast.core.HazelcastInstance;
import io.github.repeatguard.spi.StoreUrl;
import java.util.UUID;

/** The client of a provider that was built from a URL. */
final class OwnedClient {
  /** Hazelcast puts a client's name into the names of its threads. */
  private static final String NAME = "repeatguard-hazelcast-";

  private OwnedClient() {}

  /** Returns before the client has connected. It goes on trying, and reconnecting, until closed. */
  static HazelcastInstance start(StoreUrl url, boolean singleMember) {
    ClientConfig config =
        new ClientConfig()
            .setInstanceName(NAME + UUID.randomUUID())
            .setProperty("hazelcast.client.heartbeat.interval", "1000")
            .setProperty("hazelcast.client.heartbeat.timeout", "6000")
            .setProperty("hazelcast.client.invocation.timeout.seconds", "6")
            .setProperty("hazelcast.client.invocation.retry.pause.millis", "100")
            // A backup cannot acknowledge to a client that has not connected to its member yet.
            .setBackupAckToClientEnabled(false)
            // A reply only wakes its caller, which is not worth a hand-over to another thread.
            .setProperty("hazelcast.client.response.thread.count", "0");
    if (!url.path().isEmpty()) {
      config.setClusterName(url.path());
    }
    config.getMetricsConfig().setEnabled(false);
    config
        .getConnectionStrategyConfig()
        .setAsyncStart(true)
        .getConnectionRetryConfig()
        .setClusterConnectTimeoutMillis(Long.MAX_VALUE)
        .setInitialBackoffMillis(100)
        .setMultiplier(1.5)
        .setMaxBackoffMillis(1000);
    ClientNetworkConfig network = config.getNetworkConfig().setConnectionTimeout(3000);
    network.getAutoDetectionConfig().setEnabled(false);
    url.addresses().forEach(network::addAddress);
    if (singleMember) {
      useOnlyGivenAddresses(config);
    }
    return HazelcastClient.newHazelcastClient(config);
  }

  @SuppressWarnings(
      "removal") // RoutingMode is in another package in 5.5, which Spring Boot 3 picks
  private static void useOnlyGivenAddresses(ClientConfig config) {
    config.getNetworkConfig().setSmartRouting(false);
    config.setProperty("hazelcast.client.internal.skip.member.list.during.reconnection", "true");
  }

  /**
   * Waits for a thread of the application to end, or ends the client if only its like keep the JVM
   * alive. Hazelcast turns off the daemon flag of its threads, and has no setting for that.
   */
  static void endWithApplication(HazelcastInstance client) {
    boolean mainHasReturned = false;
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("DestroyJavaVM")) {
        mainHasReturned = true;
      } else if (!thread.isDaemon() && !thread.getName().contains(NAME)) {
        try {
          thread.join();
        } catch (InterruptedException closed) {
          Thread.currentThread().interrupt();
        }
        return;
      }
    }
    if (mainHasReturned) {
      client.getLifecycleService().terminate();
    }
  }
}
