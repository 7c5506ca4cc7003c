package io.github.repeatguard.zookeeper;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.GroupingLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import io.github.repeatguard.testsupport.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ZooKeeperLockProviderTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Entry A = new Entry("a", new byte[] {1});
  private static final Entry B = new Entry("b", new byte[] {2});
  private static final Entry C = new Entry("c", new byte[] {3});

  private final Tree tree = new Tree();

  @AfterEach
  void close() {
    tree.close();
  }

  @Test
  void aFormerHolderCannotTouchANodeThatWasDeletedAndCreatedAgain() {
    LockProvider former = tree.provider();
    LockProvider successor = tree.provider();
    for (String key : List.of("replaced", "released")) {
      former.acquire(key, A, HOUR);
      successor.release(key, "a");
      successor.acquire(key, B, HOUR);
    }

    assertThat(former.replace("replaced", "a", C, HOUR)).isFalse();
    former.release("released", "a");

    assertThat(successor.read("replaced")).contains(B);
    assertThat(successor.read("released")).contains(B);
  }

  @Test
  void itWorksAgainAfterItsWholeTreeIsDeletedByHand() throws Exception {
    LockProvider former = tree.provider();
    former.acquire("key", A, HOUR);
    tree.client.delete().deletingChildrenIfNeeded().forPath(tree.root);

    assertThat(former.acquire("other", A, HOUR)).isEqualTo(A);
    assertThat(tree.provider().acquire("key", B, HOUR)).isEqualTo(B);
    assertThat(former.replace("key", "a", C, HOUR)).isFalse();
  }

  @Test
  void entriesKeepTheirTtlAndTheProviderWorksAfterItsSessionExpires() throws Exception {
    try (CuratorFramework client = Tree.started(Tree.builder());
        LockProvider provider = ZooKeeperLockProvider.of(client, tree.root)) {
      provider.acquire("key", A, HOUR);
      byte[] before = tree.client.getData().forPath(tree.layout.key("key"));
      long session = endSessionOnServer(client);

      await()
          .atMost(30, SECONDS)
          .ignoreException(StoreException.class)
          .until(() -> provider.acquire("key", B, HOUR).equals(A) && sessionOf(client) != session);

      assertThat(tree.client.getData().forPath(tree.layout.key("key"))).isEqualTo(before);
      assertThat(provider.replace("key", "a", B, HOUR)).isTrue();
    }
  }

  @Test
  void aLoneCallerWritesItsKeyInOneTransactionForEachCall() throws Exception {
    LockProvider provider = tree.provider();
    String path = tree.layout.key("key");
    provider.acquire("key", A, Duration.ofSeconds(30));
    long acquired = tree.client.checkExists().forPath(path).getCzxid();
    String mark = tree.below(path, 1).get(0);
    String note = tree.below(tree.layout.due(), 4).get(0);

    assertThat(tree.client.checkExists().forPath(mark).getCzxid()).isEqualTo(acquired);
    assertThat(tree.client.checkExists().forPath(note).getCzxid()).isEqualTo(acquired);

    provider.replace("key", "a", B, Duration.ofSeconds(5));
    assertThat(tree.below(path, 1)).containsExactly(mark);
    assertThat(tree.below(tree.layout.due(), 4)).containsExactly(note);
  }

  @Test
  void concurrentWritesShareTransactionsAndRefusedOnesHoldNobodyBack() throws Exception {
    GroupingLockProvider provider = (GroupingLockProvider) tree.provider();
    LockProvider rival = tree.provider();
    List<String> keys = IntStream.range(0, 200).mapToObj(i -> "key" + i).toList();
    keys.forEach(key -> provider.acquire(key, A, HOUR));

    assertThat(replaceAll(provider, keys, A, A)).containsOnly(true);
    List<Long> transactions = new ArrayList<>();
    for (String key : keys) {
      transactions.add(tree.client.checkExists().forPath(tree.layout.key(key)).getMzxid());
    }
    assertThat(transactions.stream().distinct().count()).isLessThan(keys.size() / 2);

    keys.stream().filter(key -> key.endsWith("7")).forEach(key -> rival.replace(key, "a", C, HOUR));
    assertThat(replaceAll(provider, keys, A, B))
        .isEqualTo(keys.stream().map(key -> !key.endsWith("7")).toList());
  }

  @Test
  void theLargestBatchUnderTheLongestRootFitsInARequest() {
    String root = tree.root + "/" + "r".repeat(127 - tree.root.length());
    Entry large = new Entry("t".repeat(64), new byte[576 * 1024 / 256]);
    try (GroupingLockProvider provider = ZooKeeperLockProvider.of(tree.client, root)) {
      List<String> keys = IntStream.range(0, 768).mapToObj("%0128d"::formatted).toList();
      keys.forEach(key -> provider.acquire(key, A, Duration.ofMinutes(10)));

      assertThat(replaceAll(provider, keys, A, large)).containsOnly(true);
    }
  }

  @Test
  void aGuardRunsARequestOnceThroughABorrowedClient() {
    CuratorFramework curator = tree.client.usingNamespace(tree.root.substring(1));
    LockProvider provider = ZooKeeperLockProvider.of(curator);
    RepeatGuard guard = RepeatGuard.of(provider);

    try (provider;
        guard) {
      assertThat(guard.tryRun(Key.id("ship-order", 7), () -> "shipped").ran()).isTrue();
      assertThat(guard.tryRun(Key.id("ship-order", 7), () -> "shipped").ran()).isFalse();
    }
  }

  @Test
  void aBorrowedClientsNamespaceApplies() throws Exception {
    try (LockProvider provider =
        ZooKeeperLockProvider.of(tree.client.usingNamespace(tree.root.substring(1)))) {
      provider.acquire("key", A, HOUR);
    }
    assertThat(tree.provider(tree.url() + "/repeatguard").read("key")).contains(A);
  }

  @Test
  void aClientThatIsNotStartedIsRefused() {
    try (CuratorFramework client = Tree.builder().build()) {
      assertThatThrownBy(() -> ZooKeeperLockProvider.of(client)).hasMessageContaining("start()");
    }
  }

  @Test
  void aLoginInTheUrlKeepsEverybodyElseOut() {
    String place = "@" + Tree.address() + tree.root;
    tree.provider("zookeeper://shop:p@ss/w0rd" + place).acquire("key", A, HOUR);

    assertThat(tree.provider("zookeeper://shop:p%40ss/w0rd" + place).read("key")).contains(A);
    assertThatThrownBy(
            () -> tree.provider("zookeeper://shop:wr0ng" + place).acquire("key", B, HOUR))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("grant")
        .hasMessageNotContaining("wr0ng");
  }

  @Test
  void aRootThatCannotBeCreatedIsNamed() throws Exception {
    tree.client.create().withACL(ZooDefs.Ids.READ_ACL_UNSAFE).forPath(tree.root);

    assertThatThrownBy(() -> tree.provider().acquire("key", A, HOUR))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("cannot create or write " + tree.root);
  }

  @Test
  void aClientThatMayNotDeleteItsOwnNodesRunsNoAction() {
    List<ACL> noDelete =
        Arrays.asList(
            new ACL(ZooDefs.Perms.ALL & ~ZooDefs.Perms.DELETE, ZooDefs.Ids.ANYONE_ID_UNSAFE));
    ACLProvider acls =
        new ACLProvider() {
          @Override
          public List<ACL> getDefaultAcl() {
            return noDelete;
          }

          @Override
          public List<ACL> getAclForPath(String path) {
            return noDelete;
          }
        };
    AtomicInteger runs = new AtomicInteger();
    try (CuratorFramework client = Tree.started(Tree.builder().aclProvider(acls));
        LockProvider provider = ZooKeeperLockProvider.of(client, tree.root);
        RepeatGuard guard = RepeatGuard.of(provider)) {
      assertThatThrownBy(guard::ping).hasMessageContaining("a success could not be recorded");
      assertThatThrownBy(() -> guard.tryRun(Key.id("order", 1), runs::incrementAndGet))
          .isInstanceOf(StoreException.class);
      assertThat(runs).hasValue(0);
    }
  }

  @Test
  void aForeignNodeFailsItsOwnKeyOnly() throws Exception {
    LockProvider provider = tree.provider();
    tree.client
        .create()
        .creatingParentsIfNeeded()
        .forPath(tree.layout.key("key"), "2 later".getBytes(US_ASCII));

    assertThatThrownBy(() -> provider.acquire("key", A, HOUR))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("a root of its own");
    assertThat(provider.acquire("other", A, HOUR)).isEqualTo(A);
  }

  @Test
  void aForeignNodeIsNoOutageSoNothingRuns() throws Exception {
    Key key = Key.id("order", 1);
    try (RepeatGuard guard =
        RepeatGuard.of(tree.provider()).with(p -> p.withRunOnStoreFailure(true))) {
      guard.tryRun(key, () -> "first");
      String path = tree.layout.key(tree.keys().get(0));
      tree.client.setData().forPath(path, "2 later".getBytes(US_ASCII));
      assertThatThrownBy(() -> guard.tryRun(key, () -> "second"))
          .isInstanceOf(UnreadableEntryException.class);

      tree.client
          .setACL()
          .withACL(Arrays.asList(new ACL(ZooDefs.Perms.ADMIN, ZooDefs.Ids.ANYONE_ID_UNSAFE)))
          .forPath(path);
      assertThatThrownBy(() -> guard.tryRun(key, () -> "third"))
          .isInstanceOf(UnreadableEntryException.class)
          .hasMessageContaining("may not read");
    }
  }

  @Test
  void aMainThatNeverClosesStillExits() {
    try (ChildJvm child = ChildJvm.start(NeverCloses.class, tree.url())) {
      assertThat(child.awaitExit(Duration.ofSeconds(60))).isZero();
    }
    assertThat(tree.provider().read("key")).contains(A);
  }

  static final class NeverCloses {
    private NeverCloses() {}

    public static void main(String[] arguments) {
      new ZooKeeperLockProviderFactory().create(arguments[0]).acquire("key", A, HOUR);
    }
  }

  private static List<Boolean> replaceAll(
      GroupingLockProvider provider, List<String> keys, Entry from, Entry to) {
    List<Command> commands =
        keys.stream().map(key -> Command.replace(key, from.token(), to, HOUR)).toList();
    provider.submit(commands, Runnable::run);
    return commands.stream()
        .map(command -> command.whenAnswered().toCompletableFuture().join().applied())
        .toList();
  }

  private static long sessionOf(CuratorFramework client) throws Exception {
    return client.getZookeeperClient().getZooKeeper().getSessionId();
  }

  /** A second handle joins the session and closes it, so the server tells the first it expired. */
  private static long endSessionOnServer(CuratorFramework client) throws Exception {
    ZooKeeper first = client.getZookeeperClient().getZooKeeper();
    ZooKeeper second =
        new ZooKeeper(
            Tree.address(), 30_000, event -> {}, first.getSessionId(), first.getSessionPasswd());
    second.exists("/", false);
    second.close();
    return first.getSessionId();
  }
}
