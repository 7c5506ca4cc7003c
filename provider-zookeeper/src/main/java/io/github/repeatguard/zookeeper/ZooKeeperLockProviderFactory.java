package io.github.repeatguard.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.spi.StoreUrl;
import java.util.List;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;

/** Builds a provider from {@code zookeeper://[user:password@]host[:port],...[/root]}. */
public final class ZooKeeperLockProviderFactory implements LockProviderFactory {
  /** The client leaves a silent server after two thirds of this. No entry depends on a session. */
  private static final int SESSION_MILLIS = 9_000;

  /** Called by {@link java.util.ServiceLoader}. */
  public ZooKeeperLockProviderFactory() {}

  @Override
  public String name() {
    return "zookeeper";
  }

  @Override
  public boolean accepts(String url) {
    return StoreUrl.schemeOf(url).equals(name());
  }

  @Override
  public LockProvider create(String text) {
    StoreUrl url = StoreUrl.parse(text, 2181, Set.of());
    String root = rootOf(url);
    CuratorFrameworkFactory.Builder builder =
        CuratorFrameworkFactory.builder()
            .connectString(String.join(",", url.addresses()))
            .sessionTimeoutMs(SESSION_MILLIS)
            .connectionTimeoutMs(SESSION_MILLIS)
            .retryPolicy(new RetryNTimes(0, 0))
            // The servers' own addresses may be out of reach where the URL's are not.
            .ensembleTracker(false);
    if (url.user().isPresent() != url.password().isPresent()) {
      throw url.invalid("a ZooKeeper login needs both a user and a password");
    }
    if (url.user().isPresent()) {
      String login = url.user().orElseThrow() + ":" + url.password().orElseThrow();
      builder.authorization("digest", login.getBytes(UTF_8)).aclProvider(new CreatorOnly());
    }
    CuratorFramework client = builder.build();
    client.start();
    return new ZooKeeperLockProvider(url.toString(), client, root, client::close);
  }

  private static String rootOf(StoreUrl url) {
    try {
      return url.path().isEmpty()
          ? ZooKeeperLockProvider.DEFAULT_ROOT
          : ZooKeeperLockProvider.validRoot(url.path());
    } catch (IllegalArgumentException e) {
      throw url.invalid(String.valueOf(e.getMessage()));
    }
  }

  private static final class CreatorOnly implements ACLProvider {
    @Override
    public List<ACL> getDefaultAcl() {
      return ZooDefs.Ids.CREATOR_ALL_ACL;
    }

    @Override
    public List<ACL> getAclForPath(String path) {
      return getDefaultAcl();
    }
  }
}
