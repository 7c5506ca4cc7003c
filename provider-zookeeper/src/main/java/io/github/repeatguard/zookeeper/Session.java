package io.github.repeatguard.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.OpResult.GetChildrenResult;
import org.apache.zookeeper.OpResult.GetDataResult;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Pipelined requests on Curator's current session, up to one deadline. ZooKeeper runs them in the
 * order in which they were made.
 *
 * <p>They go to the ZooKeeper handle itself, because Curator sends a request again after a lost
 * connection without knowing whether it applied, for longer than a caller may wait.
 */
final class Session {
  static final byte[] EMPTY = {};
  private static final int MAX_KNOWN_FOLDERS = 8192;

  /** Opens sessions, and keeps what they have learned about folders and rights. */
  static final class Source {
    private final CuratorFramework client;
    private final List<ACL> acl;
    private final Set<String> knownFolders = ConcurrentHashMap.newKeySet();
    private volatile boolean hasRights;

    Source(CuratorFramework client, List<ACL> acl) {
      this.client = client;
      this.acl = acl;
    }

    Session open(long deadline) throws Exception {
      if (!client.getZookeeperClient().isConnected()
          && !client.blockUntilConnected(
              (int) Math.max(1, NANOSECONDS.toMillis(deadline - System.nanoTime())),
              MILLISECONDS)) {
        throw new TimeoutException("not connected");
      }
      return new Session(this, client.getZookeeperClient().getZooKeeper(), deadline);
    }
  }

  /** A multi's code is that of the first operation that failed. */
  record Reply(Code code, List<OpResult> results) {
    boolean isOk() {
      return code == Code.OK;
    }

    /** Returns whether a condition was false, so that nothing applied. */
    boolean isRefused() {
      return code == Code.NONODE
          || code == Code.NODEEXISTS
          || code == Code.BADVERSION
          || code == Code.NOTEMPTY;
    }

    /** Returns the index of the operation that failed, or -1 if none is to blame. */
    int culprit() {
      for (int i = 0; i < results.size(); i++) {
        if (results.get(i) instanceof OpResult.ErrorResult error && error.getErr() != 0) {
          return i;
        }
      }
      return -1;
    }

    Reply orThrow() throws KeeperException {
      if (!isOk()) {
        throw KeeperException.create(code);
      }
      return this;
    }

    Reply okOrRefused() throws KeeperException {
      return isRefused() ? this : orThrow();
    }

    Stat stat(int index) {
      return ((OpResult.SetDataResult) results.get(index)).getStat();
    }
  }

  private final Source source;
  private final ZooKeeper zooKeeper;
  private final long deadline;

  private Session(Source source, ZooKeeper zooKeeper, long deadline) {
    this.source = source;
    this.zooKeeper = zooKeeper;
    this.deadline = deadline;
  }

  Op create(String path, byte[] data) {
    return Op.create(path, data, source.acl, CreateMode.PERSISTENT);
  }

  /** Sends either reads, which fail one by one, or one transaction. */
  Future<Reply> multi(List<Op> ops) {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    zooKeeper.multi(
        ops,
        (code, path, context, results) ->
            reply.complete(new Reply(Code.get(code), results == null ? List.of() : results)),
        null);
    return reply;
  }

  /** Gives null for a missing node. The server may lag behind writes of other sessions. */
  Future<@Nullable GetDataResult> read(String path) {
    CompletableFuture<@Nullable GetDataResult> node = new CompletableFuture<>();
    zooKeeper.getData(
        path,
        false,
        (code, same, context, data, stat) -> {
          switch (Code.get(code)) {
            case OK -> node.complete(new GetDataResult(data == null ? EMPTY : data, stat));
            case NONODE -> node.complete(null);
            case NOAUTH ->
                node.completeExceptionally(
                    new UnreadableEntryException(
                        path + " exists, and this client's login may not read it."));
            default -> node.completeExceptionally(KeeperException.create(Code.get(code), path));
          }
        },
        null);
    return node;
  }

  /** Returns no children for a missing node. */
  List<String> children(String path) throws Exception {
    Reply reply = await(multi(List.of(Op.getChildren(path)))).okOrRefused();
    return reply.isOk() ? ((GetChildrenResult) reply.results().get(0)).getChildren() : List.of();
  }

  /**
   * Creates an empty node and its ancestors ahead of the next request, without waiting. If that
   * fails, the request finds the node missing and calls {@link #forgetFolders}.
   */
  void ensureFolder(String path) {
    if (path.isEmpty() || source.knownFolders.contains(path)) {
      return;
    }
    ensureFolder(Layout.parentOf(path));
    zooKeeper.create(
        path, EMPTY, source.acl, CreateMode.PERSISTENT, (code, same, context, name) -> {}, null);
    if (source.knownFolders.size() >= MAX_KNOWN_FOLDERS) {
      forgetFolders();
    }
    source.knownFolders.add(path);
  }

  void forgetFolders() {
    source.knownFolders.clear();
  }

  /** Writes an empty node, which is created if need be. Its new mtime is the leader's time. */
  Stat touch(String path) throws Exception {
    List<Op> write = List.of(Op.setData(path, EMPTY, -1));
    Reply reply = await(multi(write));
    if (reply.code() == Code.NONODE) {
      forgetFolders();
      ensureFolder(path);
      reply = await(multi(write));
    }
    if (reply.code() == Code.NONODE || reply.code() == Code.NOAUTH) {
      throw new StoreException(
          "cannot create or write "
              + path
              + ". Create its parent, and grant this client's login all rights on it and below.");
    }
    return reply.orThrow().stat(0);
  }

  /**
   * Makes sure once that this client may change and delete the nodes that it creates. With the
   * right to create alone, it would win keys whose success it can never record.
   */
  void checkRights(Layout layout) throws Exception {
    if (source.hasRights) {
      return;
    }
    String path = layout.key("trial-" + UUID.randomUUID());
    String child = path + "/mark";
    ensureFolder(Layout.parentOf(path));
    Reply reply =
        await(
            multi(
                List.of(
                    create(path, EMPTY),
                    create(child, EMPTY),
                    Op.check(child, -1),
                    Op.setData(path, EMPTY, -1),
                    Op.delete(child, -1),
                    Op.delete(path, -1))));
    if (reply.code() == Code.NONODE || reply.code() == Code.NOAUTH) {
      forgetFolders();
      throw new StoreException(
          "cannot create, change and delete nodes below "
              + layout.root()
              + ", so a success could not be recorded. Create its parent, and grant this client's login all rights on it and below.");
    }
    reply.orThrow();
    source.hasRights = true;
  }

  <T extends @Nullable Object> T await(Future<T> reply) throws Exception {
    return reply.get(deadline - System.nanoTime(), NANOSECONDS);
  }
}
