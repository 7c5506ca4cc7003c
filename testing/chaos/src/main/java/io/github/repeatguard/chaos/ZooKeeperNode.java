package io.github.repeatguard.chaos;

import java.util.List;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;

/** ZooKeeper's own server, which also tells its role and can expire its sessions on command. */
final class ZooKeeperNode {
  private final QuorumPeer peer;

  private ZooKeeperNode() throws Exception {
    peer = new QuorumPeer();
  }

  public static void main(String[] args) throws Exception {
    QuorumPeerConfig config = new QuorumPeerConfig();
    config.parse(args[0]);
    ZooKeeperNode node = new ZooKeeperNode();
    new Thread(() -> node.serve(config), "zookeeper").start();
    Commands.serve(words -> words.get(0).equals("expire") ? node.expireSessions() : node.role());
  }

  private void serve(QuorumPeerConfig config) {
    try {
      new QuorumPeerMain() {
        @Override
        protected QuorumPeer getQuorumPeer() {
          return peer;
        }
      }.runFromConfig(config);
    } catch (Exception e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  private String role() {
    ZooKeeperServer server = peer.getActiveServer();
    return server != null && server.isRunning() ? peer.getServerState() : "starting";
  }

  /** On the leader, this is the request that it makes when a session's time is up. */
  private int expireSessions() {
    ZooKeeperServer server = peer.getActiveServer();
    List<Long> sessions = List.copyOf(server.getZKDatabase().getSessionWithTimeOuts().keySet());
    sessions.forEach(server::expire);
    return sessions.size();
  }
}
