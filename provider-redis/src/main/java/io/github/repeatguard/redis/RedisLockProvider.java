package io.github.repeatguard.redis;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.GroupingLockProvider;
import java.io.IOException;
import java.util.List;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Keeps entries in Redis 6.2 or later, or in Valkey, through Jedis. It stores the same bytes as the
 * Redisson provider, so the two exclude each other.
 */
public final class RedisLockProvider extends GroupingLockProvider {
  private final Topology topology;
  private final Dispatcher dispatcher;

  private RedisLockProvider(
      String store, Topology topology, int connections, RedisOptions options) {
    super(store, Dispatcher.limits(topology, connections));
    this.topology = topology;
    dispatcher = new Dispatcher(topology, options);
    dispatcher.checkServers(this);
    if (topology.needsPolling()) {
      sweepEvery(Dispatcher.POLL_PAUSE, topology::poll);
    }
  }

  /** Like {@link #of(UnifiedJedis, RedisOptions)}, with {@link RedisOptions#defaults}. */
  public static RedisLockProvider of(UnifiedJedis client) {
    return of(client, RedisOptions.defaults());
  }

  /**
   * Borrows a standalone, Sentinel or Cluster client, which {@link #close} leaves open.
   *
   * @throws IllegalStateException if a server answers and is unfit, such as one that evicts
   */
  public static RedisLockProvider of(UnifiedJedis client, RedisOptions options) {
    BorrowedJedis borrowed = BorrowedJedis.of(requireNonNull(client, "client"));
    return new RedisLockProvider("Redis", borrowed.topology(), borrowed.connections(), options);
  }

  static RedisLockProvider open(RedisUrl url) {
    Topology topology = url.topology(JedisWire::opener, JedisClusterCRC16::getSlot);
    return new RedisLockProvider(
        url.toString(), topology, Dispatcher.MAX_CONNECTIONS, url.options());
  }

  @Override
  protected void send(List<Command> batch) throws IOException {
    dispatcher.send(batch);
  }

  @Override
  protected void closeClient() {
    topology.close();
  }
}
