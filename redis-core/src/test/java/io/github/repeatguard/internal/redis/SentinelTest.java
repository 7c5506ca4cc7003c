package io.github.repeatguard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisNode;
import io.github.repeatguard.testsupport.RedisSentinel;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SentinelTest {
  @AutoClose
  private static final RedisSentinel SENTINEL =
      RedisSentinel.start(1, RedisNode.Settings.of(Map.of("appendonly", "no")));

  @Test
  void aFailoverToAReplicaThatWasCutOffForgetsNoWinAndServiceReturns() {
    try (LockProvider owning = Calls.open(SENTINEL.url());
        Borrowed client = Client.sentinel(SENTINEL.sentinels().get(0).port());
        LockProvider borrowing = client.provider()) {
      assertThat(Calls.wins(owning, "granted", "holder")).isTrue();
      SENTINEL.replicas().get(0).cutOff();
      Calls.assertUnconfirmed(owning, Calls.freshKey());
      Calls.assertUnconfirmed(borrowing, Calls.freshKey());

      SENTINEL.killPrimary();

      try (LockProvider newcomer = Calls.open(SENTINEL.url())) {
        for (LockProvider provider : List.of(owning, borrowing, newcomer)) {
          Calls.awaitService(provider, Calls::freshKey);
          assertThat(Calls.wins(provider, "granted", "rival")).isFalse();
        }
      }
    }
  }

  @Test
  void aSentinelThatIsDownIsPassedOver() {
    String url =
        SENTINEL.url().replace("://", "://" + Loopback.HOST + ":" + Loopback.freePort() + ",");
    try (LockProvider provider = Calls.open(url + "/2")) {
      Calls.wins(provider, "key", "token");

      assertThat(SENTINEL.primary().text("INFO", "keyspace")).contains("db2:keys=1");
    }
  }

  @Test
  void sentinelCountsAsAReplica() {
    try (RedisSentinel bare =
            RedisSentinel.start(0, RedisNode.Settings.of(Map.of("appendonly", "no")));
        LockProvider owning = Calls.open(bare.url())) {
      Calls.assertServes(owning);
    }
  }

  @Test
  void anUnknownPrimaryIsNamedInTheError() {
    try (LockProvider provider = Calls.open(SENTINEL.url() + "-misspelt")) {
      assertThatThrownBy(() -> provider.read("key"))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("no primary named main-misspelt");
    }
  }
}
