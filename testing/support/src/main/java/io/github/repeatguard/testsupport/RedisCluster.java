package io.github.repeatguard.testsupport;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A Redis Cluster of three primaries with a replica each. It fails over in about five seconds. Its
 * methods ask the live nodes, so resume a paused node before calling them. Those that change the
 * cluster return once all live nodes know of the change.
 */
public final class RedisCluster implements AutoCloseable {
  /** The number of hash slots. */
  public static final int SLOTS = 16_384;

  private static final int PRIMARIES = 3;

  private final RedisNode.Settings settings;
  private final List<RedisNode> nodes = new CopyOnWriteArrayList<>();

  private RedisCluster(RedisNode.Settings settings) {
    this.settings = settings;
  }

  /** Starts a cluster with no password, and waits until it is whole. */
  public static RedisCluster start() {
    return start(RedisNode.Settings.of(Map.of()));
  }

  /** Starts a cluster, and waits until it is whole. */
  public static RedisCluster start(RedisNode.Settings settings) {
    RedisCluster cluster = new RedisCluster(settings);
    for (int i = 0; i < PRIMARIES; i++) {
      RedisNode primary = cluster.launch();
      primary.call("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
      primary.call(
          "CLUSTER", "ADDSLOTSRANGE", i * SLOTS / PRIMARIES, (i + 1) * SLOTS / PRIMARIES - 1);
    }
    for (int i = 0; i < PRIMARIES; i++) {
      cluster.launch();
    }
    cluster.nodes.forEach(cluster::introduce);
    for (int i = 0; i < PRIMARIES; i++) {
      RedisNode replica = cluster.nodes.get(PRIMARIES + i);
      String primary = id(cluster.nodes.get(i));
      RedisNode.await(
          "a node to meet its primary",
          () -> replica.text("CLUSTER", "REPLICATE", primary).equals("OK"));
    }
    cluster.awaitWhole();
    return cluster;
  }

  /** Returns its RepeatGuard URL, with every node in it. */
  public String url() {
    return nodes.get(0).url("cluster", nodes);
  }

  /** Returns every node, dead ones too. */
  public List<RedisNode> nodes() {
    return List.copyOf(nodes);
  }

  /** Returns the slot of a key. */
  public int slotOf(String key) {
    return Integer.parseInt(live().get(0).text("CLUSTER", "KEYSLOT", key));
  }

  /** Returns the node that serves a slot, as the first live node sees it. */
  public RedisNode primaryOf(int slot) {
    for (Object item : (List<?>) requireNonNull(live().get(0).call("CLUSTER", "SLOTS"))) {
      List<?> range = (List<?>) item;
      if ((Long) range.get(0) <= slot && slot <= (Long) range.get(1)) {
        long port = (Long) ((List<?>) range.get(2)).get(1);
        return nodes.stream().filter(node -> node.port() == port).findAny().orElseThrow();
      }
    }
    throw new IllegalStateException("No node serves slot " + slot);
  }

  /** Returns whether a slot has no keys. */
  public boolean isEmpty(int slot) {
    return primaryOf(slot).text("CLUSTER", "COUNTKEYSINSLOT", slot).equals("0");
  }

  /** Returns a replica that is in sync with a primary. */
  public RedisNode replicaOf(RedisNode primary) {
    return nodes.stream().filter(primary::isFollowedBy).findAny().orElseThrow();
  }

  /** Adds a primary with no slot and no replica. */
  public RedisNode addPrimary() {
    RedisNode added = launch();
    introduce(added);
    String id = id(added);
    RedisNode.await(
        "the cluster to know its new node",
        () -> live().stream().allMatch(node -> node.text("CLUSTER", "NODES").contains(id)));
    awaitServing();
    return added;
  }

  /** Moves a range of slots to a primary, one by one, with their keys. */
  public void reshard(int firstSlot, int lastSlot, RedisNode target) {
    for (int slot = firstSlot; slot <= lastSlot; slot++) {
      handOver(slot, target, () -> {});
    }
    awaitAgreement();
  }

  /**
   * Moves a slot, and runs {@code meanwhile} while its keys get {@code ASK} from their old node.
   */
  public void moveSlot(int slot, RedisNode target, Runnable meanwhile) {
    handOver(slot, target, meanwhile);
    awaitAgreement();
  }

  /** Runs {@code meanwhile} while an empty slot's primary and another redirect it to each other. */
  public void disown(int slot, Runnable meanwhile) {
    RedisNode owner = primaryOf(slot);
    RedisNode other =
        nodes.stream().filter(n -> n.isPrimary() && !n.equals(owner)).findFirst().orElseThrow();
    owner.call("CLUSTER", "SETSLOT", slot, "NODE", id(other));
    try {
      meanwhile.run();
    } finally {
      owner.call("CLUSTER", "SETSLOT", slot, "NODE", id(owner));
    }
    awaitAgreement();
  }

  /** Kills a slot's primary, and waits until its replica serves. Returns the killed node. */
  public RedisNode killPrimaryOf(int slot) {
    RedisNode killed = primaryOf(slot);
    killed.server().kill();
    RedisNode.await("a failover", () -> primaryOf(slot).isPrimary());
    awaitServing();
    return killed;
  }

  /** Restarts the dead nodes, reconnects those that were cut off, and waits until all is well. */
  public void heal() {
    for (RedisNode node : nodes) {
      if (!node.server().isAlive()) {
        node.server().restart();
      }
      node.reconnect();
    }
    awaitWhole();
  }

  /** Waits until every node serves and knows of three replicas, which are in sync. */
  public void awaitWhole() {
    RedisNode.await(
        "three replicas",
        () ->
            nodes.stream().allMatch(RedisCluster::knowsAllReplicas)
                && nodes.stream()
                    .filter(node -> !node.isPrimary())
                    .allMatch(replica -> nodes.stream().anyMatch(n -> n.isFollowedBy(replica))));
    awaitServing();
  }

  @Override
  public void close() {
    nodes.forEach(RedisNode::close);
  }

  private void handOver(int slot, RedisNode target, Runnable meanwhile) {
    RedisNode source = primaryOf(slot);
    if (source.equals(target)) {
      return;
    }
    String targetId = id(target);
    target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", id(source));
    source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", targetId);
    while (source.call("CLUSTER", "GETKEYSINSLOT", slot, 100) instanceof List<?> keys
        && !keys.isEmpty()) {
      List<Object> migrate =
          new ArrayList<>(List.of("MIGRATE", Loopback.HOST, target.port(), "", 0, 10_000));
      if (!settings.password().isEmpty()) {
        migrate.addAll(List.of("AUTH", settings.password()));
      }
      migrate.add("KEYS");
      migrate.addAll(keys);
      source.call(migrate.toArray());
    }
    try {
      meanwhile.run();
    } finally {
      target.call("CLUSTER", "SETSLOT", slot, "NODE", targetId);
      source.call("CLUSTER", "SETSLOT", slot, "NODE", targetId);
    }
  }

  /**
   * A primary that takes a slot raises its epoch above the others', as far as it knows them. If its
   * knowledge is stale, a late ping from the old owner can win the slot back, and the two then
   * redirect to each other for good. So no move may start before the last one is known everywhere.
   */
  private void awaitAgreement() {
    RedisNode.await(
        "the nodes to agree on slots and epochs",
        () -> {
          List<List<String>> views = live().stream().map(RedisCluster::owners).distinct().toList();
          if (views.size() > 1) {
            throw new IllegalStateException("Their views are " + views);
          }
          return true;
        });
  }

  private void awaitServing() {
    RedisNode.await(
        "the cluster to serve",
        () ->
            live().stream().allMatch(n -> n.text("CLUSTER", "INFO").contains("cluster_state:ok")));
    awaitAgreement();
  }

  private RedisNode launch() {
    LocalServer.Builder builder =
        RedisNode.durable()
            .option("cluster-enabled", "yes")
            .option("cluster-port", Integer.toString(Loopback.freePort()))
            .option("cluster-node-timeout", "3000")
            .option("cluster-allow-replica-migration", "no");
    RedisNode node = new RedisNode(builder, settings);
    nodes.add(node);
    return node;
  }

  /** Gossip would do this too, but slowly. */
  private void introduce(RedisNode node) {
    Object busPort = ((List<?>) requireNonNull(node.call("CONFIG", "GET", "cluster-port"))).get(1);
    for (RedisNode earlier : nodes.subList(0, nodes.indexOf(node))) {
      earlier.call("CLUSTER", "MEET", Loopback.HOST, node.port(), busPort);
    }
  }

  private List<RedisNode> live() {
    return nodes.stream().filter(node -> node.server().isAlive()).toList();
  }

  private static boolean knowsAllReplicas(RedisNode node) {
    String known = node.text("CLUSTER", "NODES");
    return !known.contains("fail ")
        && known.lines().filter(line -> line.contains("slave ")).count() >= PRIMARIES;
  }

  /** Returns the address, epoch and slots of each primary that has slots, as a node sees them. */
  private static List<String> owners(RedisNode node) {
    return node.text("CLUSTER", "NODES")
        .lines()
        .map(line -> List.of(line.split(" ", 9)))
        .filter(fields -> fields.size() == 9)
        .map(fields -> fields.get(1) + " epoch " + fields.get(6) + " slots " + fields.get(8))
        .sorted()
        .toList();
  }

  private static String id(RedisNode node) {
    return node.text("CLUSTER", "MYID");
  }
}
