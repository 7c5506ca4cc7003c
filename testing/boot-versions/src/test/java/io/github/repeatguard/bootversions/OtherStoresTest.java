package io.github.repeatguard.bootversions;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.hazelcast.HazelcastLockProvider;
import io.github.repeatguard.jdbc.JdbcLockProvider;
import io.github.repeatguard.testsupport.HazelcastMember;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Server;
import io.github.repeatguard.testsupport.Store;
import io.github.repeatguard.zookeeper.ZooKeeperLockProvider;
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
  void jdbcWorks(Store database) {
    try (Server server = database.start();
        HikariDataSource pool = new HikariDataSource()) {
      Checks.assertGuards(server.url(), "jdbc");
      pool.setJdbcUrl(server.url());
      Checks.assertGuards(JdbcLockProvider.of(pool));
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
