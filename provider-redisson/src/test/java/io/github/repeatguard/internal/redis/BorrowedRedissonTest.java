package io.github.repeatguard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisNode;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.redisson.config.Protocol;

class BorrowedRedissonTest {
  @Test
  void aLazyClientsLoginDatabaseAndProtocolApplyOnceItsServerIsUp() {
    try (RedisNode redis = RedisNode.start(new RedisNode.Settings("s3cret", null, Map.of()))) {
      redis.server().kill();
      try (Borrowed client =
              Client.lend(
                  config ->
                      config
                          .setLazyInitialization(true)
                          .setProtocol(Protocol.RESP3)
                          .setPassword("s3cret")
                          .useSingleServer()
                          .setAddress("redis://" + Loopback.HOST + ":" + redis.port())
                          .setRetryAttempts(0)
                          .setDatabase(4));
          LockProvider provider = client.provider()) {
        assertThatThrownBy(() -> provider.read("key")).isInstanceOf(StoreException.class);
        redis.server().restart();

        Calls.assertServes(provider);
        Calls.wins(provider, "key", "token");
        assertThat(redis.text("INFO", "keyspace")).contains("db4:keys=1");
      }
    }
  }
}
