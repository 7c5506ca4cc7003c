package io.github.repeatguard.hazelcast;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import com.hazelcast.internal.serialization.Data;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.partition.PartitionService;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Loopback;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HazelcastClusterTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Entry A = new Entry("a", new byte[] {1});
  private static final Entry B = new Entry("b", new byte[] {2});

  private final Clusters clusters = new Clusters();
  private final int port = Loopback.freePort();
  private final int secondPort = Loopback.freePort();

  @AfterEach
  void close() {
    clusters.close();
  }

  @Test
  void clientsThatStartedFirstWorkAgainAfterTheWholeClusterRestarts() {
    LockProvider owning = clusters.provider(Clusters.url(port));
    HazelcastInstance member = clusters.member(port, config -> {});
    LockProvider borrowing =
        clusters.provider(HazelcastLockProvider.of(clusters.client(port, config -> {})));
    eventually(() -> owning.acquire("key", A, HOUR).equals(A));
    assertThat(borrowing.read("key")).contains(A);

    member.getLifecycleService().terminate();
    HazelcastInstance restarted = clusters.member(port, config -> {});

    eventually(() -> borrowing.acquire("key", B, HOUR).equals(B));
    eventually(() -> !owning.replace("key", "a", A, HOUR));
    assertThat(owning.acquire("short", A, Duration.ofMillis(1))).isEqualTo(A);
    eventually(() -> !restarted.getMap("repeatguard").containsKey("short"));
    assertThat(restarted.getMap("repeatguard").getLocalMapStats().getIndexStats()).hasSize(1);
    assertThat(owning.read("key")).contains(B);
  }

  @Test
  void aClusterThatRestartsWithUnsafeSettingsIsRefused() {
    HazelcastInstance member = clusters.member(port, config -> {});
    LockProvider provider = clusters.provider(Clusters.url(port));
    eventually(() -> provider.read("key").isEmpty());

    member.getLifecycleService().terminate();
    clusters.member(port, config -> config.getMapConfig("default").setMaxIdleSeconds(600));

    await()
        .atMost(60, SECONDS)
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> provider.read("key"))
                    .hasMessageContaining("max-idle-seconds 0"));
  }

  @Test
  void aWriteCountsOnlyOnceItsBackupHasItAndThenSurvivesAKilledMember() {
    HazelcastInstance survivor = clusters.member(port, config -> {}, port, secondPort);
    try (ChildJvm doomed = secondMember()) {
      awaitBackups(survivor);
      LockProvider client = clusters.provider(Clusters.url(port));
      LockProvider embedded = clusters.provider(HazelcastLockProvider.of(survivor));
      List<String> keys = IntStream.range(0, 100).mapToObj(i -> "key" + i).toList();
      for (String key : keys) {
        assertThat(embedded.acquire(key, A, HOUR)).isEqualTo(A);
        assertThat(client.acquire(key, B, HOUR)).isEqualTo(A);
        assertThat((key.endsWith("0") ? client : embedded).replace(key, "a", B, HOUR)).isTrue();
      }
      List<String> backedUpByDoomed = keys.stream().filter(key -> owns(survivor, key)).toList();

      // A fresh reading of the clock lets the renewals get as far as their writes.
      client.acquire("clock", A, HOUR);
      embedded.acquire("clock", A, HOUR);
      doomed.pause();
      assertThat(
              List.of(
                  renew(client, backedUpByDoomed.get(0)), renew(embedded, backedUpByDoomed.get(1))))
          .allSatisfy(
              renewal ->
                  assertThatThrownBy(renewal::join).hasCauseInstanceOf(StoreException.class));

      doomed.kill();
      eventually(() -> keys.stream().allMatch(key -> client.acquire(key, A, HOUR).equals(B)));
      assertThat(keys).allMatch(key -> embedded.replace(key, "b", A, HOUR));
    }
  }

  @Test
  void aCallerThatLooksLateDoesNotBelieveASuccessThatHazelcastReportsWithoutTheBackup()
      throws Exception {
    HazelcastInstance member = clusters.member(port, config -> {}, port, secondPort);
    try (ChildJvm backup = secondMember()) {
      awaitBackups(member);
      String key =
          IntStream.range(0, 100)
              .mapToObj(i -> "key" + i)
              .filter(candidate -> owns(member, candidate))
              .findFirst()
              .orElseThrow();
      Wire wire = Wire.of(member, "repeatguard");
      Data data = wire.serialization().toData(key);

      backup.pause();
      long deadline = System.nanoTime() + Wire.REPLY_NANOS;
      Wire.Reply<Data> before = wire.putIfAbsent(data, data);

      assertThat(before.await(deadline + SECONDS.toNanos(40))).as("Hazelcast's answer").isNull();
      assertThatThrownBy(() -> before.await(deadline)).isInstanceOf(TimeoutException.class);
    }
  }

  @Test
  void aSilentMemberDelaysNoKeyThatItNeitherOwnsNorBacksUp() {
    int thirdPort = Loopback.freePort();
    HazelcastInstance first = clusters.member(port, config -> {}, port, secondPort);
    try (ChildJvm silent = secondMember()) {
      clusters.member(thirdPort, config -> {}, port);
      eventually(() -> first.getCluster().getMembers().size() == 3);
      eventually(() -> first.getPartitionService().getPartition("any").getOwner() != null);
      eventually(first.getPartitionService()::isClusterSafe);
      Map<Boolean, List<String>> needsIt =
          IntStream.range(0, 100)
              .mapToObj(i -> "key" + i)
              .collect(Collectors.partitioningBy(key -> isKeptAt(secondPort, first, key)));
      List<LockProvider> providers =
          List.of(
              clusters.provider(Clusters.url(port)),
              clusters.provider(HazelcastLockProvider.of(first)));
      for (LockProvider provider : providers) {
        needsIt.values().forEach(keys -> keys.forEach(key -> provider.acquire(key, B, HOUR)));
      }

      silent.pause();
      List<Command> stuck = new ArrayList<>();
      // More batches than there are lanes, for longer than a reading of the clock is good.
      long start = System.nanoTime();
      for (int i = 0; i < 40 || System.nanoTime() - start < SECONDS.toNanos(2); i++) {
        List<Command> served = renewals(needsIt.get(false));
        List<Command> unserved =
            needsIt.get(true).stream().map(key -> Command.acquire(key, A, HOUR)).toList();
        stuck.addAll(unserved);
        providers
            .get(i % 2)
            .submit(Stream.concat(unserved.stream(), served.stream()).toList(), Runnable::run);
        assertThat(served)
            .isNotEmpty()
            .allMatch(renewal -> renewal.whenAnswered().toCompletableFuture().join().applied());
        assertThat(unserved).anyMatch(command -> !command.isAnswered());
      }
      silent.resume();
      eventually(() -> stuck.stream().allMatch(Command::isAnswered));
      assertThat(stuck.get(stuck.size() - 1).live()).isEqualTo(B);
    }
  }

  private static List<Command> renewals(List<String> keys) {
    return keys.stream().map(key -> Command.replace(key, "b", B, HOUR)).toList();
  }

  /** Only a member's internal view shows where a partition's backup is. */
  private static boolean isKeptAt(int port, HazelcastInstance member, String key) {
    var partitions = ((HazelcastInstanceProxy) member).getOriginal().node.getPartitionService();
    var partition = partitions.getPartition(partitions.getPartitionId(key));
    return partition.getReplicaAddress(0).getPort() == port
        || partition.getReplicaAddress(1).getPort() == port;
  }

  private ChildJvm secondMember() {
    return ChildJvm.start(SecondMember.class, "" + secondPort, "" + port);
  }

  /** Partitions are dealt out on first use, and have no backup until they have settled. */
  private static void awaitBackups(HazelcastInstance member) {
    eventually(() -> member.getCluster().getMembers().size() == 2);
    PartitionService partitions = member.getPartitionService();
    eventually(() -> partitions.getPartition("any").getOwner() != null);
    eventually(partitions::isClusterSafe);
  }

  private static boolean owns(HazelcastInstance member, String key) {
    return member.getPartitionService().getPartition(key).getOwner().localMember();
  }

  static final class SecondMember {
    private SecondMember() {}

    public static void main(String[] ports) {
      int own = Integer.parseInt(ports[0]);
      new Clusters().member(own, config -> {}, own, Integer.parseInt(ports[1]));
    }
  }

  private static CompletableFuture<Boolean> renew(LockProvider provider, String key) {
    Command renewal = Command.replace(key, "b", B, HOUR);
    provider.submit(List.of(renewal), Runnable::run);
    return renewal.whenAnswered().thenApply(Command::applied).toCompletableFuture();
  }

  @Test
  void aListenerOnTheOnlyEventThreadCanCallTheProvider() throws Exception {
    HazelcastInstance member =
        clusters.member(port, config -> config.setProperty("hazelcast.event.thread.count", "1"));
    HazelcastInstance client =
        clusters.client(
            port, config -> config.setProperty("hazelcast.client.event.thread.count", "1"));
    for (HazelcastInstance hazelcast : List.of(member, client)) {
      String key = hazelcast == member ? "member" : "client";
      LockProvider provider = clusters.provider(HazelcastLockProvider.of(hazelcast));
      provider.acquire(key, A, HOUR);
      Thread.sleep(1100); // The provider's reading of the clock is good for a second.
      FutureTask<Boolean> work = new FutureTask<>(() -> provider.replace(key, "a", B, HOUR));
      hazelcast.getTopic(key).addMessageListener(message -> work.run());

      long before = System.currentTimeMillis();
      hazelcast.getTopic(key).publish("order");

      assertThat(work.get(30, SECONDS)).isTrue();
      GenericRecord record = (GenericRecord) member.getMap("repeatguard").get(key);
      assertThat(record.getInt64("expiresAt") - HOUR.toMillis())
          .isBetween(before, System.currentTimeMillis() + 250);
    }
  }

  private static void eventually(Callable<Boolean> condition) {
    await().atMost(60, SECONDS).ignoreException(StoreException.class).until(condition);
  }
}
