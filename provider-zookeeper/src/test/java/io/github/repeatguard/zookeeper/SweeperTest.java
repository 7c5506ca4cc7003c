package io.github.repeatguard.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SweeperTest {
  private static final long PAST_DUE = 1_700_000_010;
  private static final Entry A = new Entry("a", new byte[0]);
  private static final ACL WRITE_ONLY = new ACL(ZooDefs.Perms.WRITE, ZooDefs.Ids.ANYONE_ID_UNSAFE);

  private final Tree tree = new Tree();
  private final AtomicLong nanos = new AtomicLong();

  @AfterEach
  void close() {
    tree.close();
  }

  static void sweepOnce(Tree tree) {
    AtomicLong nanos = new AtomicLong();
    Sweeper sweeper = sweeper(tree, nanos);
    sweeper.poll();
    nanos.addAndGet(TimeUnit.SECONDS.toNanos(10));
    sweeper.poll();
  }

  @Test
  void oneClientSweepsAndAnotherTakesOverTenSecondsAfterItStops() throws Exception {
    Sweeper first = sweeper(tree, nanos);
    Sweeper second = sweeper(tree, nanos);
    first.poll();
    second.poll();
    for (int i = 0; i < 15; i++) {
      pollLater(first);
      second.poll();
    }
    assertThat(turns()).as("the node's creation and three passes in 30 s").isEqualTo(4);

    for (int i = 0; i < 5; i++) {
      pollLater(second);
    }
    assertThat(turns()).isEqualTo(5);
  }

  @Test
  void anOldNoteDoesNotDeleteALaterEntryOfItsKey() throws Exception {
    LockProvider provider = tree.provider();
    provider.acquire("key", A, Duration.ofHours(1));
    note(List.of("key"));

    sweepOnce(tree);

    assertThat(provider.read("key")).contains(A);
    assertThat(tree.below(tree.layout.due(), 4)).hasSize(1);
  }

  @Test
  void aPassReadsNothingOfEntriesThatAreNotDue() throws Exception {
    try (LockProvider provider = ZooKeeperLockProvider.of(tree.client, tree.root)) {
      provider.acquire("key", A, Duration.ofMinutes(5));
    }
    // Reading any of these would now fail the pass.
    List<String> unread = List.of(tree.root + "/keys", tree.below(tree.layout.due(), 2).get(0));
    for (String path : unread) {
      tree.client.setACL().withACL(new ArrayList<>(List.of(WRITE_ONLY))).forPath(path);
    }

    sweepOnce(tree);

    assertThat(turns()).isEqualTo(2);
  }

  @Test
  void aKeyWhoseMarkWasDeletedByHandIsSwept() throws Exception {
    tree.client.create().creatingParentsIfNeeded().forPath(tree.layout.key("key"));
    note(List.of("key"));

    sweepOnce(tree);

    assertThat(tree.has("key")).isFalse();
  }

  @Test
  void moreOfTheLongestKeysThanFitInOneRequestAreSwept() throws Exception {
    List<String> keys = IntStream.range(0, 4000).mapToObj("%0128d"::formatted).toList();
    Session session = session(tree);
    for (int from = 0; from < keys.size(); from += 250) {
      List<Op> creates = new ArrayList<>();
      for (String key : keys.subList(from, from + 250)) {
        String path = tree.layout.key(key);
        session.ensureFolder(Layout.parentOf(path));
        creates.add(session.create(path, Session.EMPTY));
        creates.add(session.create(path + "/" + Layout.mark(PAST_DUE, "x-1"), Session.EMPTY));
      }
      session.await(session.multi(creates)).orThrow();
    }
    note(keys);

    sweepOnce(tree);

    assertThat(tree.below(tree.root + "/keys", 2)).isEmpty();
  }

  private void pollLater(Sweeper sweeper) {
    nanos.addAndGet(Sweeper.POLL.toNanos());
    sweeper.poll();
  }

  private int turns() throws Exception {
    return tree.client.checkExists().forPath(tree.layout.sweep()).getVersion();
  }

  private void note(List<String> keys) throws Exception {
    tree.client
        .create()
        .creatingParentsIfNeeded()
        .forPath(tree.layout.dueFolder(PAST_DUE) + "/x-0/1", Layout.note(keys));
  }

  private static Sweeper sweeper(Tree tree, AtomicLong nanos) {
    return new Sweeper(() -> session(tree), tree.layout, nanos::get);
  }

  private static Session session(Tree tree) throws Exception {
    return new Session.Source(tree.client, ZooDefs.Ids.OPEN_ACL_UNSAFE)
        .open(System.nanoTime() + TimeUnit.SECONDS.toNanos(60));
  }
}
