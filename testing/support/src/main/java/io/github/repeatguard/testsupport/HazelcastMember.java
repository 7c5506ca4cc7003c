package io.github.repeatguard.testsupport;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;

/** Hazelcast members that speak to nothing but loopback. */
public final class HazelcastMember {
  /** The name of the cluster. */
  public static final String CLUSTER = "repeatguard";

  private HazelcastMember() {}

  /** Returns the settings of a member on {@code port} that joins those on {@code peers}, if any. */
  public static Config config(int port, int... peers) {
    Config config =
        new Config()
            .setClusterName(CLUSTER)
            .setProperty("hazelcast.phone.home.enabled", "false")
            .setProperty("hazelcast.socket.bind.any", "false")
            .setProperty("hazelcast.local.localAddress", Loopback.HOST)
            .setProperty("hazelcast.shutdownhook.enabled", "false")
            .setProperty("hazelcast.logging.type", "slf4j");
    config.getNetworkConfig().setPort(port).setPortAutoIncrement(false);
    config.getNetworkConfig().getInterfaces().setEnabled(true).addInterface(Loopback.HOST);
    JoinConfig join = config.getNetworkConfig().getJoin();
    join.getAutoDetectionConfig().setEnabled(false);
    join.getMulticastConfig().setEnabled(false);
    for (int peer : peers) {
      join.getTcpIpConfig().setEnabled(true).addMember(Loopback.HOST + ":" + peer);
    }
    return config;
  }

  static Server start() {
    int port = Loopback.freePort();
    HazelcastInstance member = Hazelcast.newHazelcastInstance(config(port));
    return new RunningServer(
        Loopback.address(port),
        place -> "hazelcast://" + place + "/" + CLUSTER,
        member.getLifecycleService()::terminate);
  }
}
