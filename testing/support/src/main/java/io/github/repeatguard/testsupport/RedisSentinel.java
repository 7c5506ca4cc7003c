package io.github.repeatguard.testsupport;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A primary and its replicas, watched by three sentinels. It fails over in about five seconds. Its
 * methods ask the live nodes, so resume a paused node before calling them.
 */
public final class RedisSentinel implements AutoCloseable {
  /** The name under which the sentinels know the primary. */
  public static final String NAME = "main";

  private static final int SENTINELS = 3;

  private final String password;
  private final List<RedisNode> nodes = new ArrayList<>();
  private final List<RedisNode> sentinels = new ArrayList<>();

  private RedisSentinel(int replicas, RedisNode.Settings settings) {
    password = settings.password();
    RedisNode primary = RedisNode.start(settings);
    nodes.add(primary);
    while (nodes.size() <= replicas) {
      nodes.add(primary.startReplica());
    }
    LocalServer.Builder sentinel =
        LocalServer.redis()
            .arguments("--sentinel")
            .option("sentinel monitor", NAME + " " + Loopback.HOST + " " + primary.port() + " 2")
            .option("sentinel down-after-milliseconds", NAME + " 3000")
            .option("sentinel failover-timeout", NAME + " 5000");
    if (!password.isEmpty()) {
      sentinel.option("sentinel auth-pass", NAME + " " + password);
    }
    while (sentinels.size() < SENTINELS) {
      sentinels.add(
          new RedisNode(sentinel, new RedisNode.Settings(password, settings.tls(), Map.of())));
    }
  }

  /** Starts one replica and no password, and waits until the sentinels could fail over. */
  public static RedisSentinel start() {
    return start(1, RedisNode.Settings.of(Map.of()));
  }

  /** Starts the servers, and waits until the sentinels could fail over. */
  public static RedisSentinel start(int replicas, RedisNode.Settings settings) {
    RedisSentinel deployment = new RedisSentinel(replicas, settings);
    deployment.awaitWhole();
    return deployment;
  }

  /** Returns its RepeatGuard URL. */
  public String url() {
    String login = password.isEmpty() ? "" : "?sentinel-password=" + Engine.encode(password);
    return nodes.get(0).url("sentinel", sentinels) + "/" + NAME + login;
  }

  /** Returns the nodes that hold data, dead ones too. */
  public List<RedisNode> nodes() {
    return List.copyOf(nodes);
  }

  /** Returns the sentinels. */
  public List<RedisNode> sentinels() {
    return List.copyOf(sentinels);
  }

  /** Returns the primary, as the first live sentinel sees it. */
  public RedisNode primary() {
    return primarySeenBy(liveSentinels().get(0));
  }

  /** Returns the replicas that are in sync with the primary. */
  public List<RedisNode> replicas() {
    return nodes.stream().filter(primary()::isFollowedBy).toList();
  }

  /** Kills the primary, and waits until all sentinels name a new one. Returns the killed node. */
  public RedisNode killPrimary() {
    RedisNode killed = primary();
    killed.server().kill();
    RedisNode.await(
        "a failover", () -> liveSentinels().stream().allMatch(s -> primarySeenBy(s).isPrimary()));
    return killed;
  }

  /** Restarts the dead nodes, reconnects those that were cut off, and waits until all is well. */
  public void heal() {
    for (RedisNode node : Stream.concat(nodes.stream(), sentinels.stream()).toList()) {
      if (!node.server().isAlive()) {
        node.server().restart();
      }
    }
    nodes.forEach(RedisNode::reconnect);
    awaitWhole();
  }

  /** Waits until every replica is in sync, and every sentinel knows them and its peers. */
  public void awaitWhole() {
    RedisNode.await("the replicas", () -> replicas().size() == nodes.size() - 1);
    RedisNode.await("the sentinels", () -> sentinels.stream().allMatch(this::isReady));
  }

  @Override
  public void close() {
    sentinels.forEach(RedisNode::close);
    nodes.forEach(RedisNode::close);
  }

  private boolean isReady(RedisNode sentinel) {
    List<?> replicas = (List<?>) requireNonNull(sentinel.call("SENTINEL", "REPLICAS", NAME));
    return sentinel.text("SENTINEL", "CKQUORUM", NAME).startsWith("OK " + SENTINELS)
        && replicas.size() == nodes.size() - 1
        && replicas.stream()
            .map(String::valueOf)
            .allMatch(r -> r.contains("flags, slave, ") && r.contains("master-link-status, ok"));
  }

  private RedisNode primarySeenBy(RedisNode sentinel) {
    String address = sentinel.text("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME);
    return nodes.stream()
        .filter(n -> address.endsWith(" " + n.port() + "]"))
        .findAny()
        .orElseThrow();
  }

  private List<RedisNode> liveSentinels() {
    return sentinels.stream().filter(sentinel -> sentinel.server().isAlive()).toList();
  }
}
