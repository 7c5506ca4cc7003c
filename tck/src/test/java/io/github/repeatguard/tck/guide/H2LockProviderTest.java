package io.github.repeatguard.tck.guide;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.tck.LockProviderTck;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class H2LockProviderTest extends LockProviderTck {
  private static Server server;
  private static Connection database;
  private static String url;

  @BeforeAll
  static void startH2() throws SQLException {
    System.setProperty("h2.bindAddress", "127.0.0.1");
    String name = "mem:guide;USER=guide;PASSWORD=" + UUID.randomUUID();
    database = DriverManager.getConnection("jdbc:h2:" + name);
    try (Statement ddl = database.createStatement()) {
      ddl.execute(
          """
          CREATE TABLE locks (id VARCHAR(128) PRIMARY KEY, token VARCHAR(64), data VARBINARY,
            expires TIMESTAMP(9) WITH TIME ZONE)
          """);
    }
    server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
    url = "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/" + name;
  }

  @AfterAll
  static void stopH2() throws SQLException {
    server.stop();
    database.close();
  }

  @Override
  protected LockProvider newProvider() {
    return new H2LockProvider(url);
  }

  @Override
  protected Optional<String> url() {
    return Optional.of(url);
  }

  @Override
  protected OptionalLong storedEntries(String keyPrefix) throws SQLException {
    try (PreparedStatement count =
        database.prepareStatement("SELECT COUNT(*) FROM locks WHERE id LIKE ?")) {
      count.setString(1, keyPrefix + "%");
      ResultSet row = count.executeQuery();
      row.next();
      return OptionalLong.of(row.getLong(1));
    }
  }
}
