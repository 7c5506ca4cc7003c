package io.github.repeatguard.testsupport;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StoreTest {
  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void theUrlOfADatabaseLogsIn(Store store) throws Exception {
    try (Server server = store.start();
        Connection connection = DriverManager.getConnection(server.url())) {
      assertThat(connection.isValid(30)).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ZOOKEEPER", "HAZELCAST"})
  void aServerInThisJvmListensOnLoopback(Store store) {
    try (Server server = store.start()) {
      assertThat(Loopback.listens(server.address().getPort())).isTrue();
    }
  }

  @Test
  void aSharedServerStartsOnceAndOutlastsClose() {
    Server first = Store.H2.shared();
    first.close();
    assertThat(Store.H2.url()).isEqualTo(first.url());
    assertThat(Loopback.listens(first.address().getPort())).isTrue();
  }
}
