package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.FaultProxy;
import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.RedisNode;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StandaloneTest {
  @AutoClose private final RedisNode redis = RedisNode.start(Calls.PLAIN);

  @Test
  void theNextCallWorksAfterARestartThatKilledEveryPooledConnection() {
    try (Borrowed client = Client.standalone(redis.port());
        LockProvider borrowing = client.provider();
        LockProvider owning = Calls.open(redis.server().url())) {
      for (LockProvider provider : List.of(owning, borrowing)) {
        String held = Calls.freshKey();
        Calls.wins(provider, held, "holder");
        Calls.inParallel(16, () -> Calls.assertServes(provider));

        redis.server().restart();

        assertThat(provider.replace(held, "holder", Calls.entry("done"), Calls.MINUTE)).isTrue();
        Calls.inParallel(16, () -> Calls.assertServes(provider));
      }
    }
  }

  @Test
  void theNextCallWorksAfterTheScriptCacheIsFlushed() {
    try (LockProvider provider = Calls.open(redis.server().url())) {
      Calls.assertServes(provider);
      redis.call("SCRIPT", "FLUSH");
      Calls.assertServes(provider);
    }
  }

  @Test
  void aCycleCostsTwoRequestsAndNoWaitWithoutReplicas() {
    try (LockProvider provider = Calls.open(redis.server().url())) {
      Calls.assertServes(provider);
      redis.call("CONFIG", "RESETSTAT");

      Calls.wins(provider, "key", "token");
      provider.release("key", "token");

      assertThat(Calls.count(redis, "set")).isOne();
      assertThat(Calls.count(redis, "evalsha")).isOne();
      assertThat(Calls.count(redis, "eval") + Calls.count(redis, "wait")).isZero();
    }
  }

  @Test
  void aServerThatIsDownFailsTheFirstCallAndNotTheCreation() {
    redis.server().kill();
    try (LockProvider provider = Calls.open(redis.server().url())) {
      assertThatThrownBy(() -> provider.read("key")).isInstanceOf(StoreException.class);

      redis.server().restart();
      Calls.assertServes(provider);
    }
  }

  @Test
  void aServerThatIsBusyFailsCallsAndIsNotRefusedForGood() throws IOException {
    redis.call("CONFIG", "SET", "lua-time-limit", 1);
    try (Socket hog = new Socket(redis.server().address().getAddress(), redis.port())) {
      hog.getOutputStream().write("EVAL 'while true do end' 0\r\n".getBytes(US_ASCII));
      await().until(() -> catchThrowable(() -> redis.call("GET", "key")) != null);

      try (LockProvider provider = Calls.open(redis.server().url())) {
        assertThatThrownBy(() -> provider.read("key")).hasMessageContaining("BUSY");
        redis.call("SCRIPT", "KILL");
        Calls.awaitService(provider, Calls::freshKey);
      }
    }
  }

  @Test
  void aLargeWriteToAServerThatReadsNothingEnds() throws Exception {
    Request huge = new Request(Request.Verb.SET, new byte[1], new byte[32 << 20]);
    try (RedisProvider provider = (RedisProvider) Calls.open(redis.server().url())) {
      Node node = provider.topology.primaryOf("");
      redis.server().pause();
      assertThatThrownBy(() -> node.ask(List.of(huge))).isInstanceOf(SocketTimeoutException.class);
    }
  }

  @Test
  void aServerThatEvictsIsRefusedAtStartUpUnlessThatIsAccepted() {
    evict();
    redis.call("ACL", "SETUSER", "default", "-config");

    assertThatThrownBy(() -> Calls.open(redis.server().url()))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll(
            "volatile-lru", "maxmemory-policy noeviction", "accept-eviction=true");
    try (Borrowed client = Client.standalone(redis.port());
        LockProvider borrowing =
            client.lend().apply(Requirements.DEFAULTS.withEvictionAccepted(true));
        LockProvider owning = Calls.open(redis.server().url() + "?accept-eviction=true")) {
      assertThatThrownBy(client::provider).isInstanceOf(IllegalStateException.class);
      Calls.assertServes(borrowing);
      Calls.assertServes(owning);
    }
  }

  @Test
  void aServerThatEvictsAndWasDownIsRefusedAtFirstContactUntilItIsPutRight() {
    evict();
    redis.call("CONFIG", "REWRITE");
    redis.server().kill();
    try (LockProvider provider = Calls.open(redis.server().url())) {
      redis.server().restart();

      assertThatThrownBy(() -> Calls.wins(provider, "key", "token"))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("noeviction");
      assertThat(redis.call("DBSIZE")).isEqualTo(0L);

      redis.call("CONFIG", "SET", "maxmemory", 0);
      Calls.assertServes(provider);
    }
  }

  @Test
  void aServerThatStartsToEvictGrantsNoMoreButRecordsRunningWork() {
    try (LockProvider provider = Calls.open(redis.server().url())) {
      Calls.wins(provider, "running", "token");
      evict();

      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> Calls.assertServes(provider))
                      .hasMessageContaining("noeviction"));
      assertThat(provider.replace("running", "token", Calls.entry("done"), Calls.MINUTE)).isTrue();
    }
  }

  @Test
  void aFullServerFailsAcquiresAndStillReleases() {
    try (LockProvider provider = Calls.open(redis.server().url())) {
      Calls.wins(provider, "held", "token");
      redis.call("CONFIG", "SET", "maxmemory", 1);

      assertThatThrownBy(() -> Calls.wins(provider, "key", "token"))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("maxmemory");
      provider.release("held", "token");
      assertThat(provider.read("held")).isEmpty();
    }
  }

  @Test
  void aUserWithoutInfoMustStateEverySetting() {
    redis.call("ACL", "SETUSER", "default", "-info");

    assertThatThrownBy(() -> Calls.open(redis.server().url()))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("Allow INFO");
    try (LockProvider provider =
        Calls.open(redis.server().url() + "?replicas=0&accept-eviction=true&accept-loss=true")) {
      Calls.assertServes(provider);
    }
  }

  @Test
  void aUrlAsPeopleTypeItSelectsItsDatabase() {
    try (LockProvider provider = Calls.open(" REDIS://localhost:" + redis.port() + "/3/ ")) {
      Calls.wins(provider, "key", "token");

      assertThat(redis.text("INFO", "keyspace")).contains("db3:keys=1").doesNotContain("db0");
    }
  }

  @Test
  void aSilentServerFailsABorrowedClientInTime() {
    try (FaultProxy proxy = FaultProxy.to(redis.server().address());
        Borrowed client = Client.standalone(proxy.address().getPort());
        LockProvider provider = client.provider()) {
      proxy.silence();
      long start = System.nanoTime();

      assertThatThrownBy(() -> provider.read("key")).isInstanceOf(StoreException.class);
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(10));

      proxy.restore();
      Calls.awaitService(provider, Calls::freshKey);
    }
  }

  @Test
  void aMainThatNeverClosesStillExits() {
    try (ChildJvm child = ChildJvm.start(Forgetful.class, redis.server().url())) {
      assertThat(child.awaitExit(Calls.MINUTE)).as(child::errors).isZero();
      assertThat(redis.call("EXISTS", "left-open")).isEqualTo(1L);
    }
  }

  private void evict() {
    redis.call("CONFIG", "SET", "maxmemory", "100mb");
    redis.call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
  }

  static final class Forgetful {
    private Forgetful() {}

    public static void main(String[] arguments) {
      Calls.wins(Calls.open(arguments[0]), "left-open", "token");
    }
  }
}
