package io.github.repeatguard.redis;

import io.github.repeatguard.internal.redis.Address;
import io.github.repeatguard.internal.redis.ClusterTopology;
import io.github.repeatguard.internal.redis.Node;
import io.github.repeatguard.internal.redis.RedisProvider;
import io.github.repeatguard.internal.redis.SinglePrimary;
import io.github.repeatguard.internal.redis.Topology;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.pool2.impl.GenericObjectPool;
import redis.clients.jedis.Connection;
import redis.clients.jedis.ConnectionPool;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * The servers behind an application's client.
 *
 * @param connections how many batches may be in flight at once
 */
record BorrowedJedis(Topology topology, int connections) {
  private static final String NAME = "the primary";
  private static final int DEFAULT_POOL_SIZE = 8;

  @SuppressWarnings("unchecked") // these methods give the same types in every version
  static BorrowedJedis of(UnifiedJedis client) {
    Supplier<Object> nodes = JedisVersions.method(client, "getClusterNodes").orElse(null);
    Supplier<Object> pool = JedisVersions.method(client, "getPool").orElse(null);
    Supplier<Object> primaries =
        JedisVersions.method(client, "getPrimaryNodesConnectionMap").orElse(null);
    if (nodes != null) {
      return cluster(client, () -> (Map<String, ConnectionPool>) nodes.get());
    }
    try {
      if (pool != null) {
        return single(() -> (GenericObjectPool<Connection>) pool.get());
      }
      if (primaries != null) {
        return single(
            () ->
                ((Map<?, GenericObjectPool<Connection>>) primaries.get())
                    .values()
                    .iterator()
                    .next());
      }
    } catch (ClassCastException ownConnectionProvider) {
      // Jedis has no way to ask whether a client has a pool.
    }
    Node node =
        new Node(NAME, new PipelineLoans(JedisVersions.method(client, "pipelined").orElseThrow()));
    return new BorrowedJedis(SinglePrimary.fixed(node, true), DEFAULT_POOL_SIZE);
  }

  static boolean usesSentinel(UnifiedJedis client) {
    return JedisVersions.method(client, "getCurrentMaster").isPresent();
  }

  private static BorrowedJedis single(Supplier<GenericObjectPool<Connection>> current) {
    int size = current.get().getMaxTotal();
    return new BorrowedJedis(
        new SinglePrimary<>(
            current, pool -> new Node(NAME, new JedisPoolLoans(key -> pool)), false),
        size > 0 ? Math.min(size, RedisProvider.MAX_CONNECTIONS) : RedisProvider.MAX_CONNECTIONS);
  }

  private static BorrowedJedis cluster(
      UnifiedJedis client, Supplier<Map<String, ConnectionPool>> pools) {
    Topology topology =
        new ClusterTopology(
            () -> pools.get().keySet().stream().map(Address::parse).toList(),
            address -> new JedisPoolLoans(key -> poolOf(address, key, client, pools)),
            JedisClusterCRC16::getSlot);
    return new BorrowedJedis(topology, DEFAULT_POOL_SIZE);
  }

  @SuppressWarnings("deprecation") // its successor needs other arguments in each version of Jedis
  private static ConnectionPool poolOf(
      Address address,
      String key,
      UnifiedJedis client,
      Supplier<Map<String, ConnectionPool>> pools) {
    ConnectionPool pool = pools.get().get(address.toString());
    if (pool == null && !key.isEmpty()) {
      // Jedis opens a pool to a new node when it follows a redirect there itself.
      client.sendCommand(key, Protocol.Command.GETEX, key);
      pool = pools.get().get(address.toString());
    }
    if (pool == null) {
      throw new JedisConnectionException("the cluster client does not know this node");
    }
    return pool;
  }
}
