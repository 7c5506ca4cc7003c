package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.FaultProxy;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisNode;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ConfirmationTest {
  @AutoClose private final RedisNode primary = RedisNode.start(Calls.PLAIN);
  @AutoClose private final RedisNode replica = primary.startReplica();
  @AutoClose private final LockProvider provider = Calls.open(primary.server().url());

  @Test
  void everyWinIsOnTheReplicaAndABatchSharesOneWait() {
    Calls.inParallel(
        4 * RedisProvider.MAX_CONNECTIONS,
        () -> {
          for (int i = 0; i < 5; i++) {
            Calls.wins(provider, Calls.freshKey(), "token");
          }
        });

    assertThat(replica.call("DBSIZE")).isEqualTo(640L);
    assertThat(Calls.count(primary, "wait")).isBetween(1L, 639L);
  }

  @Test
  void aFrozenReplicaFailsWinsAndCompletionsButNotLossesReadsOrReleases() {
    Calls.wins(provider, "held", "holder");
    replica.server().pause();

    Calls.assertUnconfirmed(provider, "new");
    assertThatThrownBy(() -> provider.replace("held", "holder", Calls.entry("done"), Calls.MINUTE))
        .isInstanceOf(StoreException.class);
    assertThat(Calls.wins(provider, "held", "rival")).isFalse();
    provider.release("held", "done");
    assertThat(provider.read("held")).isEmpty();

    replica.server().resume();
    Calls.awaitService(provider, Calls::freshKey);
  }

  @Test
  void aReplicaThatIsCutOffStillCountsAlsoForAProviderThatNeverSawIt() {
    replica.cutOff();
    await().until(() -> primary.text("INFO", "replication").contains("connected_slaves:0"));

    try (LockProvider newcomer = Calls.open(primary.server().url())) {
      for (int i = 0; i < 3; i++) {
        Calls.assertUnconfirmed(provider, Calls.freshKey());
        Calls.assertUnconfirmed(newcomer, Calls.freshKey());
      }
      replica.reconnect();
      Calls.awaitService(newcomer, Calls::freshKey);
    }
  }

  @Test
  void aRestartedPrimaryStillWaitsForItsReplica() {
    replica.cutOff();
    primary.server().restart();

    Calls.assertUnconfirmed(provider, "key");
    replica.reconnect();
    Calls.awaitService(provider, Calls::freshKey);
  }

  @Test
  void serviceReturnsOnceThePrimaryGivesUpOnItsReplica() {
    replica.server().kill();
    Calls.assertUnconfirmed(provider, "key");

    primary.call("CONFIG", "SET", "repl-backlog-ttl", 1);
    Calls.awaitService(provider, Calls::freshKey);
  }

  @Test
  void aResentWriteThatMeetsItsOwnEntryIsWrittenAgainForTheReplicaToConfirm() {
    Calls.wins(provider, "key", "token");
    provider.replace("key", "token", Calls.entry("done"), Calls.MINUTE);
    Object expiry = primary.call("PEXPIRETIME", "key");

    assertThat(provider.replace("key", "token", Calls.entry("done"), Duration.ofHours(1))).isTrue();
    assertThat(Calls.wins(provider, "key", "done")).isTrue();

    assertThat(Calls.count(replica, "append")).isEqualTo(2);
    assertThat(primary.call("PEXPIRETIME", "key")).isEqualTo(expiry);
  }

  @Test
  void aWinWhoseReplyWasLostIsNotReportedUnconfirmed() {
    try (FaultProxy proxy = FaultProxy.to(primary.server().address());
        LockProvider distant = Calls.open(primary.server().url(proxy.address()))) {
      replica.server().pause();
      Future<Void> dropped = proxy.dropReplyWhen(() -> primary.call("GET", "key") != null);

      Calls.assertUnconfirmed(distant, "key");
      assertThat(dropped).isDone();
    }
  }

  @Test
  void theNumberOfReplicasCanBeSet() {
    try (LockProvider two = Calls.open(primary.server().url() + "?replicas=2");
        Borrowed client = Client.standalone(primary.port());
        LockProvider none = client.lend().apply(Requirements.DEFAULTS.withReplicas(0))) {
      Calls.assertUnconfirmed(two, "key");

      replica.server().kill();
      Calls.assertServes(none);
    }
  }

  @Test
  void aReplicaThatJoinsLaterIsNoticed() {
    try (RedisNode alone = RedisNode.start(Calls.PLAIN);
        LockProvider early = Calls.open(alone.server().url());
        RedisNode joined = alone.startReplica()) {
      await()
          .until(
              () -> Calls.wins(early, Calls.freshKey(), "token") && Calls.count(alone, "wait") > 0);

      joined.server().kill();
      Calls.assertUnconfirmed(early, "key");
    }
  }

  @Test
  void aBackupIsNotTakenForAReplica() throws IOException {
    try (RedisNode alone = RedisNode.start(Calls.PLAIN)) {
      try (Socket backup = new Socket(alone.server().address().getAddress(), alone.port())) {
        backup.getOutputStream().write("SYNC\r\n".getBytes(US_ASCII));
        await().until(() -> alone.text("INFO", "replication").contains("connected_slaves:1"));
      }
      await().until(() -> alone.text("INFO", "replication").contains("connected_slaves:0"));

      try (LockProvider after = Calls.open(alone.server().url())) {
        Calls.assertServes(after);
      }
    }
  }

  @Test
  void aDemotedPrimaryAnswersNothingFromItsOldDataAndServesOncePromotedAgain() {
    Calls.wins(provider, "key", "token");
    replica.call("REPLICAOF", "NO", "ONE");
    primary.call("REPLICAOF", Loopback.HOST, replica.port());
    List<Runnable> calls =
        List.of(
            () -> provider.read("key"),
            () -> provider.replace("key", "other", Calls.entry("next"), Calls.MINUTE));
    AtomicInteger next = new AtomicInteger();

    Calls.inParallel(
        calls.size(),
        () ->
            assertThatThrownBy(calls.get(next.getAndIncrement())::run)
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("it is a replica"));

    replica.server().kill();
    try (LockProvider witness = Calls.open(primary.server().url() + "?replicas=0")) {
      primary.call("REPLICAOF", "NO", "ONE");
      Calls.assertServes(witness);
    }
  }
}
