package io.github.repeatguard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisCluster;
import io.github.repeatguard.testsupport.RedisNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ClusterTest {
  @AutoClose private static final RedisCluster CLUSTER = RedisCluster.start();

  @AutoClose private final LockProvider owning = Calls.open(CLUSTER.url());
  @AutoClose private final Borrowed client = Client.cluster(CLUSTER.nodes().get(0).port());
  @AutoClose private final LockProvider borrowing = client.provider();
  private final List<LockProvider> providers = List.of(owning, borrowing);

  @Test
  void noRedirectReachesACallerDuringResharding() {
    List<String> held = Stream.generate(Calls::freshKey).limit(40).toList();
    held.forEach(key -> Calls.wins(owning, key, "holder"));
    CompletableFuture<Void> resharding =
        CompletableFuture.runAsync(
            () -> {
              for (String key : held) {
                int slot = CLUSTER.slotOf(key);
                CLUSTER.reshard(slot, slot, CLUSTER.primaryOf((slot + 5_462) % RedisCluster.SLOTS));
              }
            });

    Calls.inParallel(
        8,
        () -> {
          for (int i = 0; i < 40 || !resharding.isDone(); i++) {
            LockProvider provider = providers.get(i % 2);
            String key = held.get(i / 2 % held.size());
            assertThat(Calls.wins(provider, key, "rival")).isFalse();
            assertThat(provider.replace(key, "holder", Calls.entry("holder"), Calls.MINUTE))
                .isTrue();
            Calls.assertServes(provider);
          }
        });
    resharding.join();
  }

  @Test
  void aWinOnASlotThatIsMovingIsConfirmedByTheTargetsReplica() {
    int slot = CLUSTER.slotOf("moving");
    RedisNode target = CLUSTER.primaryOf((slot + 5_462) % RedisCluster.SLOTS);
    RedisNode replica = CLUSTER.replicaOf(target);
    CLUSTER.moveSlot(
        slot,
        target,
        () -> {
          providers.forEach(provider -> Calls.assertServes(provider, "moving"));
          replica.cutOff();
          providers.forEach(provider -> Calls.assertUnconfirmed(provider, "moving"));
        });
    CLUSTER.heal();
  }

  @Test
  void aSlotCanMoveToANodeThatTheClientHasNeverSeen() {
    int slot = CLUSTER.slotOf("pioneer");
    RedisNode home = CLUSTER.primaryOf(slot);
    Runnable serve = () -> providers.forEach(provider -> Calls.assertServes(provider, "pioneer"));

    CLUSTER.moveSlot(slot, CLUSTER.addPrimary(), serve);
    serve.run();
    CLUSTER.moveSlot(slot, home, serve);
  }

  @Test
  void nodesThatRedirectToEachOtherFailTheCallUntilTheyAgree() {
    String key =
        Stream.generate(Calls::freshKey)
            .filter(fresh -> CLUSTER.isEmpty(CLUSTER.slotOf(fresh)))
            .findFirst()
            .orElseThrow();

    CLUSTER.disown(
        CLUSTER.slotOf(key),
        () ->
            assertThatThrownBy(() -> Calls.wins(owning, key, "token"))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("the nodes disagree"));

    Calls.assertServes(owning, key);
  }

  @Test
  void aFailoverToAReplicaThatWasCutOffForgetsNoWinAndServiceReturns() {
    int slot = CLUSTER.slotOf("granted");
    RedisNode primary = CLUSTER.primaryOf(slot);
    Supplier<String> keyOnIt =
        () ->
            Stream.generate(Calls::freshKey)
                .filter(
                    key -> CLUSTER.primaryOf(CLUSTER.slotOf(key)).equals(CLUSTER.primaryOf(slot)))
                .findFirst()
                .orElseThrow();
    assertThat(Calls.wins(owning, "granted", "holder")).isTrue();
    CLUSTER.replicaOf(primary).cutOff();
    providers.forEach(provider -> Calls.assertUnconfirmed(provider, keyOnIt.get()));

    CLUSTER.killPrimaryOf(slot);

    for (LockProvider provider : providers) {
      assertThat(Calls.wins(provider, "granted", "rival")).isFalse();
      Calls.assertServes(provider, keyOnIt.get());
    }
    CLUSTER.heal();
    RedisNode promoted = CLUSTER.primaryOf(slot);
    await()
        .until(
            () -> Calls.wins(owning, keyOnIt.get(), "token") && Calls.count(promoted, "wait") > 0);
  }

  @Test
  void aSilentPrimaryDelaysNoKeyOfAnother() {
    // A pause of its clients leaves it in the cluster, so no failover ends the silence.
    RedisNode silent = CLUSTER.primaryOf(0);
    List<String> keys = Stream.generate(Calls::freshKey).limit(60).toList();
    Map<Boolean, List<String>> onIt =
        keys.stream()
            .collect(
                Collectors.partitioningBy(
                    key -> CLUSTER.primaryOf(CLUSTER.slotOf(key)).equals(silent)));
    for (LockProvider provider : providers) {
      keys.forEach(key -> Calls.wins(provider, key, "holder"));
      List<Command> stuck = new ArrayList<>();
      silent.call("CLIENT", "PAUSE", 60_000, "WRITE");
      try {
        // More batches than there are connections, each with renewals on every primary.
        for (int i = 0; i <= RedisProvider.MAX_CONNECTIONS; i++) {
          List<Command> served = renewals(onIt.get(false));
          List<Command> unserved = renewals(onIt.get(true));
          stuck.addAll(unserved);
          provider.submit(
              Stream.concat(unserved.stream(), served.stream()).toList(), Runnable::run);
          served.forEach(
              renewal ->
                  assertThat(renewal.whenAnswered().toCompletableFuture().join().applied())
                      .isTrue());
        }
        assertThat(stuck).isNotEmpty().noneMatch(Command::isAnswered);
      } finally {
        silent.call("CLIENT", "UNPAUSE");
      }
      await().atMost(Calls.MINUTE).until(() -> stuck.stream().allMatch(Command::isAnswered));
    }
  }

  private static List<Command> renewals(List<String> keys) {
    return keys.stream()
        .map(key -> Command.replace(key, "holder", Calls.entry("holder"), Calls.MINUTE))
        .toList();
  }

  @Test
  void aPlainUrlToAClusterNodeSaysWhichSchemeToUse() {
    RedisNode other = CLUSTER.primaryOf((CLUSTER.slotOf("key") + 5_462) % RedisCluster.SLOTS);
    try (LockProvider plain = Calls.open(other.server().url())) {
      assertThatThrownBy(() -> plain.read("key"))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("redis-cluster://");
    }
  }

  @Test
  void oneNodeThatEvictsIsEnoughForARefusal() {
    RedisNode last = CLUSTER.primaryOf(RedisCluster.SLOTS - 1);
    last.call("CONFIG", "SET", "maxmemory", "100mb", "maxmemory-policy", "allkeys-lru");
    try {
      assertThatThrownBy(() -> Calls.open(CLUSTER.url()))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining(":" + last.port() + " has maxmemory");
    } finally {
      last.call("CONFIG", "SET", "maxmemory", 0);
    }
  }

  @Test
  void aServerThatRefusesScriptsAcrossSlotsGetsOneKeyInEach() {
    try (RedisNode sharding =
        RedisNode.start(
            RedisNode.Settings.of(
                Map.of("cluster-enabled", "yes", "cluster-port", "" + Loopback.freePort())))) {
      sharding.call("CLUSTER", "ADDSLOTSRANGE", 0, RedisCluster.SLOTS - 1);
      await()
          .atMost(Calls.MINUTE)
          .until(() -> sharding.text("CLUSTER", "INFO").contains("state:ok"));
      try (LockProvider plain = Calls.open(sharding.server().url())) {
        Calls.inParallel(64, () -> Calls.assertServes(plain));
        assertThat(sharding.text("INFO", "errorstats")).doesNotContain("CROSSSLOT");
      }
    }
  }
}
