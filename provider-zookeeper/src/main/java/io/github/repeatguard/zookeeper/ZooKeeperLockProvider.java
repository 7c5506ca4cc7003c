package io.github.repeatguard.zookeeper;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.Step;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.VersionedLockProvider;
import io.github.repeatguard.zookeeper.Layout.Version;
import io.github.repeatguard.zookeeper.Session.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.curator.utils.PathUtils;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult.GetDataResult;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.proto.CreateRequest;
import org.jspecify.annotations.Nullable;

/**
 * Keeps entries in ZooKeeper 3.6 or later, as persistent nodes that outlive any session. The writes
 * of concurrent callers go in one transaction.
 */
public final class ZooKeeperLockProvider extends VersionedLockProvider<Version> {
  static final String DEFAULT_ROOT = "/repeatguard";

  /** With these two limits, the largest batch fits in ZooKeeper's request of 1 MB. */
  private static final int MAX_ROOT_CHARS = 128;

  /**
   * The server checks, logs and applies on separate threads. With 200 callers on 2 cores, three
   * batches on their way gave 30,100 calls a second, and two gave 22,900.
   */
  private static final Limits LIMITS = new Limits(8, 256, true, 3);

  /** A batch is tried whole, and then without the step that was refused, before it is split. */
  private static final int WHOLE_TRIES = 2;

  private final Layout layout;
  private final Session.Source sessions;
  private final Runnable closeClient;

  ZooKeeperLockProvider(String store, CuratorFramework client, String root, Runnable closeClient) {
    super(store, LIMITS);
    this.layout = new Layout(root);
    this.sessions = new Session.Source(client, aclFor(root, client));
    this.closeClient = closeClient;
    sweepEvery(
        Sweeper.POLL, new Sweeper(() -> sessions.open(deadline()), layout, System::nanoTime)::poll);
  }

  /** Borrows a started client, and keeps entries below {@code /repeatguard} in its namespace. */
  public static ZooKeeperLockProvider of(CuratorFramework client) {
    return of(client, DEFAULT_ROOT);
  }

  /**
   * Borrows a started client, and keeps entries below {@code root} in its namespace. New nodes get
   * the ACL that the client gives to {@code root}.
   *
   * @throws IllegalArgumentException if the client is not started, or the root is no valid path
   */
  public static ZooKeeperLockProvider of(CuratorFramework client, String root) {
    if (client.getState() != CuratorFrameworkState.STARTED) {
      throw new IllegalArgumentException(
          "The Curator client is " + client.getState() + ". Pass one on which start() was called.");
    }
    String path = validRoot(ZKPaths.makePath(client.getNamespace(), validRoot(root)));
    return new ZooKeeperLockProvider("ZooKeeper at " + path, client, path, () -> {});
  }

  /** Returns the root with one slash at its start and none at its end. */
  static String validRoot(String root) {
    String path = "/" + root.strip().replaceAll("^/+|/+$", "");
    if (path.length() > MAX_ROOT_CHARS
        || !path.matches("[!-~]{2,}")
        || (path + "/").startsWith("/zookeeper/")) {
      throw new IllegalArgumentException(
          "the root must be a path such as /repeatguard, outside /zookeeper, of at most "
              + MAX_ROOT_CHARS
              + " ASCII characters and no spaces");
    }
    return PathUtils.validatePath(path);
  }

  @Override
  public Map<String, String> safetyChecks() {
    return Map.of("rights", "checked");
  }

  @Override
  protected void run(List<Step<Version>> steps, long deadline) throws Exception {
    Session session = sessions.open(deadline);
    session.checkRights(layout);
    List<Step<Version>> reads = new ArrayList<>();
    List<Step<Version>> writes = new ArrayList<>();
    for (Step<Version> step : steps) {
      (step.kind() == Step.Kind.READ ? reads : writes).add(step);
    }
    // A follower answers reads from its own copy. Any transaction, even a refused one, passes
    // through a quorum, so a read behind it sees all that was written before this call.
    if (writes.isEmpty()) {
      Future<Reply> barrier = session.multi(List.of(Op.check(layout.clock(), -1)));
      List<Future<@Nullable GetDataResult>> nodes = startReads(session, reads);
      session.await(barrier).okOrRefused();
      finishReads(session, reads, nodes);
    } else {
      reads.addAll(write(session, writes));
      finishReads(session, reads, startReads(session, reads));
    }
  }

  @Override
  protected long serverMillis(long deadline) throws Exception {
    return sessions.open(deadline).touch(layout.clock()).getMtime();
  }

  @Override
  protected String whyStalled() {
    return "Check that a majority of its servers are up and can be reached.";
  }

  @Override
  protected void closeClient() {
    closeClient.run();
  }

  /** Returns the steps that did not apply. */
  private List<Step<Version>> write(Session session, List<Step<Version>> steps) throws Exception {
    List<Step<Version>> refused = new ArrayList<>();
    for (int tries = 0; tries < WHOLE_TRIES && !steps.isEmpty(); tries++) {
      Transaction whole = new Transaction(session, layout, steps);
      if (whole.applied()) {
        return refused;
      }
      Step<Version> culprit = whole.failedStep();
      if (culprit != null) {
        steps.remove(culprit);
        refused.add(culprit);
      }
    }
    List<Transaction> singles =
        steps.stream().map(step -> new Transaction(session, layout, List.of(step))).toList();
    for (int i = 0; i < singles.size(); i++) {
      if (!singles.get(i).applied()) {
        singles.get(i).failedStep();
        refused.add(steps.get(i));
      }
    }
    return refused;
  }

  private List<Future<@Nullable GetDataResult>> startReads(
      Session session, List<Step<Version>> steps) {
    return steps.stream().map(step -> session.read(layout.key(step.key()))).toList();
  }

  private void finishReads(
      Session session, List<Step<Version>> steps, List<Future<@Nullable GetDataResult>> nodes)
      throws Exception {
    for (int i = 0; i < steps.size(); i++) {
      Step<Version> step = steps.get(i);
      try {
        GetDataResult node = session.await(nodes.get(i));
        step.found(
            node == null
                ? null
                : Layout.decode(
                    layout.key(step.key()), node.getData(), node.getStat().getVersion()));
      } catch (ExecutionException e) {
        step.fail(requireNonNull(e.getCause()));
      } catch (StoreException e) {
        step.fail(e);
      }
    }
  }

  /** Curator shows its ACL provider only through the operations that it builds. */
  private static List<ACL> aclFor(String root, CuratorFramework client) {
    try {
      Op create = client.usingNamespace(null).transactionOp().create().forPath(root).get();
      return ((CreateRequest) create.toRequestRecord()).getAcl();
    } catch (Exception e) {
      throw new IllegalArgumentException("The Curator client gives no ACL for " + root, e);
    }
  }
}
