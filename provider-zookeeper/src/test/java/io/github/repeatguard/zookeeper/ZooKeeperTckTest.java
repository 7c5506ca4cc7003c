package io.github.repeatguard.zookeeper;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.tck.LockProviderTck;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.AfterEach;

class ZooKeeperTckTest extends LockProviderTck {
  private final Tree tree = new Tree();

  @AfterEach
  void close() {
    tree.close();
  }

  @Override
  protected LockProvider newProvider() {
    return new ZooKeeperLockProviderFactory().create(tree.url());
  }

  @Override
  protected Optional<String> url() {
    return Optional.of(tree.url());
  }

  @Override
  protected OptionalLong storedEntries(String keyPrefix) throws Exception {
    return OptionalLong.of(tree.keys().stream().filter(key -> key.startsWith(keyPrefix)).count());
  }

  @Override
  protected Optional<BorrowedClient> borrowedClient() {
    CuratorFramework client = Tree.started(Tree.builder());
    return Optional.of(
        new BorrowedClient(() -> ZooKeeperLockProvider.of(client, tree.root), client));
  }

  @Override
  protected Optional<AutoCloseable> breakKey(String key) throws Exception {
    String path = tree.client.create().creatingParentsIfNeeded().forPath(tree.layout.key(key));
    return Optional.of(() -> tree.client.delete().forPath(path));
  }

  @Override
  protected boolean requireEveryRule() {
    return true;
  }
}
