package io.github.repeatguard.bootversions;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.hazelcast.HazelcastLockProvider;
import io.github.repeatguard.jdbc.JdbcLockProvider;
import io.github.repeatguard.testsupport.HazelcastMember;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Server;
import io.github.repeatguard.testsupport.Store;
import io.github.repeatguard.zookeeper.ZooKeeperLockProvider;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.SpringBootVersion;

/** Each store but Redis, from a URL and through the application's client. */
class OtherStoresTest {
  @Test
  void theTestsRunOnTheBootThatTheBuildMeans() {
    assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("boot.version"));
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void jdbcWorks(Store database) throws SQLException {
    try (Server server = database.start()) {
      assertJdbcWorks(server.url());
      if (database == Store.MARIADB) {
        assertJdbcWorks(server.url().replace("mariadb", "mysql").replace("=disable", "=DISABLED"));
      }
    }
  }

  private static void assertJdbcWorks(String url) throws SQLException {
    Checks.assertGuards(url, "jdbc");
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(url);
      Checks.assertGuards(JdbcLockProvider.of(pool));
      try (JdbcLockProvider provider = JdbcLockProvider.builderLike(pool).build();
          RepeatGuard guard = RepeatGuard.of(provider);
          Connection first = pool.getConnection();
          Connection second = pool.getConnection()) {
        first.setAutoCommit(false);
        second.setAutoCommit(false);
        Key key = Checks.freshKey();
        assertThat(guard.within(first).tryRun(key, () -> {}).ran()).isTrue();
        // So many keys make a duplicate meet the row's lock, which a pool may take for a fault.
        guard
            .within(first)
            .tryRunAll(
                KeyStrategy.id("order", id -> id),
                Stream.generate(UUID::randomUUID).limit(300).toList(),
                won -> {});
        assertThat(guard.within(second).tryRun(key, () -> {}))
            .isInstanceOf(Outcome.InProgress.class);
        second.commit();
        first.commit();
        assertThat(guard.within(second).tryRun(key, () -> {}))
            .isInstanceOf(Outcome.AlreadyDone.class);
      }
    }
  }

  @Test
  void zooKeeperWorks() {
    try (Server server = Store.ZOOKEEPER.start();
        CuratorFramework client =
            CuratorFrameworkFactory.newClient(
                Loopback.HOST + ":" + server.address().getPort(), new RetryOneTime(100))) {
      Checks.assertGuards(server.url(), "zookeeper");
      client.start();
      Checks.assertGuards(ZooKeeperLockProvider.of(client));
    }
  }

  @Test
  void hazelcastWorks() {
    int port = Loopback.freePort();
    String address = Loopback.HOST + ":" + port;
    ClientConfig config = new ClientConfig().setClusterName(HazelcastMember.CLUSTER);
    config.getNetworkConfig().addAddress(address).getAutoDetectionConfig().setEnabled(false);
    HazelcastInstance member = Hazelcast.newHazelcastInstance(HazelcastMember.config(port));
    try {
      Checks.assertGuards(HazelcastLockProvider.of(member));
      Checks.assertGuards(HazelcastLockProvider.of(HazelcastClient.newHazelcastClient(config)));
      Checks.assertGuards("hazelcast://" + address + "/" + HazelcastMember.CLUSTER, "hazelcast");
      Checks.assertGuards(
          "hazelcast://" + address + "/" + HazelcastMember.CLUSTER + "?routing=single",
          "hazelcast");
    } finally {
      HazelcastClient.shutdownAll();
      member.getLifecycleService().terminate();
    }
  }
}
