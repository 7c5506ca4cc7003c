package io.github.repeatguard.zookeeper;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.testsupport.Server;
import io.github.repeatguard.testsupport.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;

/** A root of one test's own on the shared server, with a plain client to look at it. */
final class Tree implements AutoCloseable {
  final String root = "/test-" + UUID.randomUUID();
  final Layout layout = new Layout(root);
  final CuratorFramework client = started(builder());
  private final List<LockProvider> providers = new ArrayList<>();

  static String address() {
    Server server = Store.ZOOKEEPER.shared();
    return server.address().getHostString() + ":" + server.address().getPort();
  }

  static CuratorFrameworkFactory.Builder builder() {
    return CuratorFrameworkFactory.builder()
        .connectString(address())
        .ensembleTracker(false)
        .retryPolicy(new RetryNTimes(20, 200));
  }

  static CuratorFramework started(CuratorFrameworkFactory.Builder builder) {
    CuratorFramework client = builder.build();
    client.start();
    return client;
  }

  String url() {
    return "zookeeper://" + address() + root;
  }

  LockProvider provider() {
    return provider(url());
  }

  LockProvider provider(String url) {
    LockProvider provider = new ZooKeeperLockProviderFactory().create(url);
    providers.add(provider);
    return provider;
  }

  /** Returns the paths that lie {@code depth} levels below a node. */
  List<String> below(String path, int depth) throws Exception {
    if (depth == 0) {
      return List.of(path);
    }
    List<String> paths = new ArrayList<>();
    try {
      for (String child : client.getChildren().forPath(path)) {
        paths.addAll(below(path + "/" + child, depth - 1));
      }
    } catch (KeeperException.NoNodeException swept) {
      return List.of();
    }
    return paths;
  }

  /** Lists every bucket in one request. */
  List<String> keys() throws Exception {
    List<Op> listings = below(root + "/keys", 1).stream().map(Op::getChildren).toList();
    return client.getZookeeperClient().getZooKeeper().multi(listings).stream()
        .flatMap(result -> ((OpResult.GetChildrenResult) result).getChildren().stream())
        .toList();
  }

  boolean has(String key) throws Exception {
    return client.checkExists().forPath(layout.key(key)) != null;
  }

  @Override
  public void close() {
    providers.forEach(LockProvider::close);
    client.close();
  }
}
