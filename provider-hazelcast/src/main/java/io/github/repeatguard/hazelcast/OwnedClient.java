package io.github.repeatguard.hazelcast;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.ClientNetworkConfig;
import com.hazelcast.core.HazelcastInstance;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.StoreUrl;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The client of a provider that was built from a URL.
 *
 * <p>Hazelcast turns off the daemon flag of its threads, and has no setting for that. So the client
 * is ended once nothing else keeps the JVM alive, and a shutdown hook that needs one gets a new
 * one.
 */
final class OwnedClient {
  /** Hazelcast puts a client's name into the names of its threads. */
  private static final String NAME = "repeatguard-hazelcast-";

  /** How long a call waits for the JVM to start its hooks, before it takes the JVM to live on. */
  private static final long EXIT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final StoreUrl url;
  private final boolean singleMember;

  /** Null while it is ended. Written under the lock of this. */
  private volatile @Nullable HazelcastInstance client;

  /** Guarded by this. */
  private boolean closed;

  OwnedClient(StoreUrl url, boolean singleMember) {
    this.url = url;
    this.singleMember = singleMember;
    client = start();
  }

  HazelcastInstance get() {
    HazelcastInstance running = client;
    return running != null ? running : startAgain();
  }

  synchronized void close() {
    closed = true;
    end();
  }

  /**
   * Waits for the shutdown hooks to start, and then starts a client. One that started earlier would
   * keep the JVM alive, so that the hooks would never run.
   */
  private HazelcastInstance startAgain() {
    long start = System.nanoTime();
    while (client == null && !isShuttingDown() && System.nanoTime() - start < EXIT_NANOS) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
    synchronized (this) {
      if (closed) {
        throw new StoreException("the provider is closed");
      }
      HazelcastInstance running = client != null ? client : start();
      client = running;
      return running;
    }
  }

  private synchronized void end() {
    HazelcastInstance running = client;
    client = null;
    if (running != null) {
      running.getLifecycleService().terminate();
    }
  }

  /** The JVM shows this in no other way than by refusing changes to its hooks. */
  private static boolean isShuttingDown() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException shuttingDown) {
      return true;
    }
  }

  /** Returns before the client has connected. It goes on trying, and reconnecting, until closed. */
  private HazelcastInstance start() {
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

  /** Waits for a thread of the application to end. If none is left, ends the client. */
  void endWithApplication() {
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
    if (mainHasReturned && !isShuttingDown()) {
      end();
    }
  }
}
