package io.github.repeatguard.zookeeper;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Scratch;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingCluster;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Three servers. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class EnsembleTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Entry A = new Entry("a", new byte[] {1});
  private static final Entry B = new Entry("b", new byte[] {2});

  private final TestingCluster ensemble =
      new TestingCluster(IntStream.rangeClosed(1, 3).mapToObj(EnsembleTest::server).toList());

  @BeforeAll
  void start() throws Exception {
    ensemble.start();
  }

  @AfterAll
  void close() throws Exception {
    ensemble.close();
  }

  @Test
  void aReadOnAFollowerSeesWhatTheLeaderHasJustAcknowledged() {
    try (LockProvider writer = connect(serverThatIs("leader"));
        LockProvider reader = connect(serverThatIs("follower"))) {
      eventually(
          () -> writer.acquire("read", A, HOUR).equals(A) && reader.read("read").isPresent());
      for (int i = 0; i < 300; i++) {
        Entry next = new Entry("a", Integer.toString(i).getBytes(US_ASCII));
        assertThat(writer.replace("read", "a", next, HOUR)).isTrue();
        assertThat(reader.read("read")).contains(next);
      }
    }
  }

  @Test
  void entriesSurviveAKilledLeaderAndARestartOfEveryServer() throws Exception {
    try (LockProvider provider = connect(ensemble.getConnectString())) {
      eventually(() -> provider.acquire("key", A, HOUR).equals(A));

      ensemble.killServer(serverThatIs("leader"));
      eventually(() -> provider.acquire("key", B, HOUR).equals(A));
      eventually(() -> provider.replace("key", "a", B, HOUR));

      for (InstanceSpec server : ensemble.getInstances()) {
        ensemble.killServer(server);
      }
      for (InstanceSpec server : ensemble.getInstances()) {
        ensemble.restartServer(server);
      }
      eventually(() -> provider.acquire("key", A, HOUR).equals(B));
    }
  }

  private InstanceSpec serverThatIs(String mode) {
    return await()
        .atMost(60, SECONDS)
        .ignoreExceptions()
        .until(() -> findServer(mode), Objects::nonNull);
  }

  private InstanceSpec findServer(String mode) throws Exception {
    for (InstanceSpec server : ensemble.getInstances()) {
      String status = FourLetterWordMain.send4LetterWord(Loopback.HOST, server.getPort(), "srvr");
      if (status.contains("Mode: " + mode)) {
        return server;
      }
    }
    return null;
  }

  private static LockProvider connect(InstanceSpec server) {
    return connect(Loopback.HOST + ":" + server.getPort());
  }

  private static LockProvider connect(String addresses) {
    return new ZooKeeperLockProviderFactory().create("zookeeper://" + addresses);
  }

  private static void eventually(Callable<Boolean> condition) {
    await().atMost(60, SECONDS).ignoreException(StoreException.class).until(condition);
  }

  private static InstanceSpec server(int id) {
    return new InstanceSpec(
        Scratch.folder("zookeeper").toFile(),
        Loopback.freePort(),
        Loopback.freePort(),
        Loopback.freePort(),
        /* deleteDataDirectoryOnClose= */ true,
        id,
        /* tickTime= */ -1,
        /* maxClientCnxns= */ -1,
        Map.of("clientPortAddress", Loopback.HOST, "admin.enableServer", "false"),
        Loopback.HOST);
  }
}
