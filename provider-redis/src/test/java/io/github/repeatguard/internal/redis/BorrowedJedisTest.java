package io.github.repeatguard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.redis.RedisLockProvider;
import io.github.repeatguard.redis.RedisOptions;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisNode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.providers.ConnectionProvider;

class BorrowedJedisTest {
  @AutoClose private final RedisNode redis = RedisNode.start(Calls.PLAIN);
  @AutoClose private final RedisClient jedis = RedisClient.create(Loopback.HOST, redis.port());

  @Test
  void closingTheProviderLeavesTheClientAndItsTimeOutAsTheyWere() {
    try (Connection connection = jedis.getPool().getResource()) {
      connection.setSoTimeout(0);
    }
    RedisOptions options = RedisOptions.defaults().withReplicas(1);
    LockProvider provider = RedisLockProvider.of(jedis, options);
    RepeatGuard guard = RepeatGuard.of(provider);
    guard.ping();
    guard.close();
    provider.close();

    try (Connection connection = jedis.getPool().getResource()) {
      assertThat(connection.getSoTimeout()).isZero();
      assertThat(connection.ping()).isTrue();
    }
  }

  @Test
  void anExhaustedPoolFailsACallAndIsNamed() {
    try (LockProvider provider = RedisLockProvider.of(jedis)) {
      List<Connection> all =
          Stream.generate(jedis.getPool()::getResource)
              .limit(jedis.getPool().getMaxTotal())
              .toList();

      assertThatThrownBy(() -> provider.read("key"))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("the Jedis pool had no free connection");
      all.forEach(Connection::close);
      Calls.assertServes(provider);
    }
  }

  @Test
  void aClientWithAConnectionProviderOfItsOwnWorksThroughARestart() {
    ConnectionProvider own =
        new ConnectionProvider() {
          @Override
          public Connection getConnection() {
            return jedis.getPool().getResource();
          }

          @Override
          public Connection getConnection(CommandArguments arguments) {
            return getConnection();
          }

          @Override
          public void close() {}
        };
    try (RedisClient custom = RedisClient.builder().connectionProvider(own).build();
        LockProvider provider = RedisLockProvider.of(custom)) {
      Calls.assertServes(provider);
      redis.server().restart();
      Calls.assertServes(provider);
      assertThat(jedis.getPool().getNumActive()).isZero();
    }
  }
}
