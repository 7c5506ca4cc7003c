package io.github.repeatguard.redisson;

import io.github.repeatguard.internal.redis.Address;
import io.github.repeatguard.internal.redis.ClusterTopology;
import io.github.repeatguard.internal.redis.Deadline;
import io.github.repeatguard.internal.redis.Node;
import io.github.repeatguard.internal.redis.OwnPool;
import io.github.repeatguard.internal.redis.SinglePrimary;
import io.github.repeatguard.internal.redis.Topology;
import io.github.repeatguard.internal.redis.Wire;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.NodeType;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisClient;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.MasterSlaveEntry;
import org.redisson.misc.RedisURI;

/** The servers behind an application's client. */
final class BorrowedRedisson {
  private final ConnectionManager servers;

  private BorrowedRedisson(ConnectionManager servers) {
    this.servers = servers;
  }

  static Topology topology(RedissonClient client) {
    if (!(client instanceof Redisson redisson)) {
      throw new IllegalArgumentException(
          "Pass the client that Redisson.create returned, not a " + client.getClass().getName());
    }
    BorrowedRedisson borrowed =
        new BorrowedRedisson(redisson.getCommandExecutor().getConnectionManager());
    if (redisson.getConfig().isClusterConfig()) {
      return new ClusterTopology(
          borrowed::seeds,
          address -> new OwnPool(() -> borrowed.open(address)),
          RedissonWire::slotOf);
    }
    return new SinglePrimary<>(
        borrowed::primary,
        primary ->
            new Node(
                Address.of(primary.getAddr()).toString(),
                new OwnPool(() -> RedissonWire.open(primary))),
        redisson.getConfig().isLazyInitialization());
  }

  private RedisClient primary() {
    return servers.getEntry(0).getClient();
  }

  private List<Address> seeds() {
    return primaries().map(uri -> new Address(uri.getHost(), uri.getPort())).toList();
  }

  private Stream<RedisURI> primaries() {
    return servers.getEntrySet().stream()
        .map(MasterSlaveEntry::getClient)
        .map(client -> client.getConfig().getAddress());
  }

  private Wire open(Address address) throws IOException {
    String scheme =
        primaries().findAny().orElseThrow(() -> new IOException("no node is known")).getScheme();
    RedisURI announced = new RedisURI(scheme, address.host(), address.port());
    try {
      // This also applies the application's NAT mapper.
      RedisURI reachable = Deadline.await(servers.getServiceManager().resolveIP(announced));
      return RedissonWire.openAndOwn(
          servers.createClient(NodeType.MASTER, reachable, address.host()));
    } catch (ExecutionException e) {
      throw new IOException("the host name is unknown", e.getCause());
    }
  }
}
