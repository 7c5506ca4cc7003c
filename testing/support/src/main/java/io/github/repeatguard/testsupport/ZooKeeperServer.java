package io.github.repeatguard.testsupport;

import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;

/** One ZooKeeper node in this JVM. */
final class ZooKeeperServer {
  private ZooKeeperServer() {}

  static Server start() throws Exception {
    int port = Loopback.freePort();
    InstanceSpec node =
        new InstanceSpec(
            Scratch.folder("zookeeper").toFile(),
            port,
            Loopback.freePort(),
            Loopback.freePort(),
            /* deleteDataDirectoryOnClose= */ true,
            /* serverId= */ -1,
            /* tickTime= */ -1,
            /* maxClientCnxns= */ 320,
            Map.of("clientPortAddress", Loopback.HOST, "admin.enableServer", "false"),
            Loopback.HOST);
    TestingServer server = new TestingServer(node, true);
    return new RunningServer(
        Loopback.address(port), place -> "zookeeper://" + place + "/repeatguard", server::close);
  }
}
