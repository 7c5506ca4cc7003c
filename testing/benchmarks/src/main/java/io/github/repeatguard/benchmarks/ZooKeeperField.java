package io.github.repeatguard.benchmarks;

import io.github.repeatguard.benchmarks.Contender.Pool;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import net.javacrumbs.shedlock.provider.zookeeper.curator.ZookeeperCuratorLockProvider;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.ExponentialBackoffRetry;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;

/** The peers on ZooKeeper. Each keeps its nodes in a folder of its own name. */
final class ZooKeeperField extends Field {
  private static final String MUTEX = "interprocessmutex";
  private static final int OPS_AT_ONCE = 2000;

  private final String address;
  private final String root;
  private final CuratorFramework admin;

  ZooKeeperField(String url) throws Exception {
    URI parsed = URI.create(url);
    this.address = parsed.getAuthority();
    this.root = parsed.getPath();
    // A peer's folder can have more children than fit in a default reply.
    ZKClientConfig config = new ZKClientConfig();
    config.setProperty(ZKClientConfig.JUTE_MAXBUFFER, String.valueOf(1 << 28));
    this.admin = connect(config);
  }

  @Override
  List<Contender> peers() throws Exception {
    for (String folder : List.of(Contender.SHEDLOCK, MUTEX)) {
      admin.create().orSetData().forPath("/" + folder);
    }
    List<CuratorFramework> sessions = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      sessions.add(connect(new ZKClientConfig()));
    }
    return List.of(
        Contender.shedLock(
            pools(sessions, c -> Peers.shedLock(new ZookeeperCuratorLockProvider(c)))),
        Contender.mutex(MUTEX, pools(sessions, ZooKeeperField::mutex)));
  }

  /** RepeatGuard's buckets stay, as they would in use. Its notes go, or a sweep would read them. */
  @Override
  void clear(String contender) throws Exception {
    if (contender.startsWith(Contender.REPEATGUARD)) {
      empty(below(root + "/keys", 1));
      empty(below(root + "/due", 3));
    } else {
      empty(List.of("/" + contender));
    }
  }

  private static List<Pool> pools(
      List<CuratorFramework> sessions, Function<CuratorFramework, Contender.Guard> guardOn) {
    List<Contender.Guard> guards = sessions.stream().map(guardOn).toList();
    Contender.Guard spread =
        (request, action) ->
            guards
                .get(Math.floorMod(request.order().hashCode(), guards.size()))
                .tryRun(request, action);
    return List.of(
        new Pool("default, 1 session", guards.get(0)),
        new Pool("tuned, " + guards.size() + " sessions", spread));
  }

  private static Contender.Guard mutex(CuratorFramework curator) {
    return (request, action) -> {
      InterProcessMutex lock =
          new InterProcessMutex(curator, "/" + MUTEX + "/" + request.lockName());
      if (lock.acquire(0, TimeUnit.MILLISECONDS)) {
        try {
          action.run();
        } finally {
          lock.release();
        }
      }
    };
  }

  private void empty(List<String> folders) throws Exception {
    // ZooKeeper and RepeatGuard delete nodes too, and one that has gone fails a whole request.
    for (int tries = 1; ; tries++) {
      List<String> children = childrenOf(folders);
      if (children.isEmpty()) {
        return;
      }
      empty(children);
      try {
        multi(children, path -> Op.delete(path, -1));
        return;
      } catch (KeeperException.NoNodeException e) {
        if (tries == 100) {
          throw e;
        }
      }
    }
  }

  private List<String> below(String folder, int depth) throws Exception {
    return depth == 0 ? List.of(folder) : childrenOf(below(folder, depth - 1));
  }

  private List<String> childrenOf(List<String> folders) throws Exception {
    List<OpResult> replies = multi(folders, Op::getChildren);
    List<String> children = new ArrayList<>();
    for (int i = 0; i < folders.size(); i++) {
      if (replies.get(i) instanceof OpResult.GetChildrenResult found) {
        String folder = folders.get(i);
        found.getChildren().forEach(child -> children.add(folder + "/" + child));
      }
    }
    return children;
  }

  private List<OpResult> multi(List<String> paths, Function<String, Op> op) throws Exception {
    ZooKeeper client = admin.getZookeeperClient().getZooKeeper();
    List<OpResult> replies = new ArrayList<>();
    for (int from = 0; from < paths.size(); from += OPS_AT_ONCE) {
      List<String> some = paths.subList(from, Math.min(paths.size(), from + OPS_AT_ONCE));
      replies.addAll(client.multi(some.stream().map(op).toList()));
    }
    return replies;
  }

  private CuratorFramework connect(ZKClientConfig config) throws InterruptedException {
    CuratorFramework curator =
        own(
            CuratorFrameworkFactory.builder()
                .connectString(address)
                .retryPolicy(new ExponentialBackoffRetry(1000, 3))
                .zkClientConfig(config)
                .build());
    curator.start();
    if (!curator.blockUntilConnected(60, TimeUnit.SECONDS)) {
      throw new IllegalStateException("ZooKeeper at " + address + " does not answer");
    }
    return curator;
  }
}
