package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.LocalServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One database server. {@code killers} selects a statement that ends each other connection. */
record Database(LocalServer server, String killers) implements Deployment {
  private static final int MARIADB_UNKNOWN_THREAD = 1094;

  static Database postgresql() {
    return new Database(
        LocalServer.postgresql().start(),
        """
        SELECT 'SELECT pg_terminate_backend(' || pid || ')' FROM pg_stat_activity
        WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()
        """);
  }

  static Database mariadb() {
    return new Database(
        LocalServer.mariadb().start(),
        """
        SELECT CONCAT('KILL CONNECTION ', id) FROM information_schema.processlist
        WHERE user = 'repeatguard' AND id <> CONNECTION_ID()
        """);
  }

  @Override
  public String url() {
    return server.url();
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        new Fault("crash and restart", server::restart),
        new Fault("all connections killed, 10 times", this::killConnections));
  }

  @Override
  public void close() {
    server.close();
  }

  private void killConnections() throws SQLException, InterruptedException {
    try (Connection admin = DriverManager.getConnection(url());
        Statement statement = admin.createStatement()) {
      for (int i = 0; i < 10; i++) {
        Patience.until("there is a connection to kill", () -> killAll(statement));
        Thread.sleep(300);
      }
    }
  }

  private boolean killAll(Statement statement) throws SQLException {
    List<String> kills = new ArrayList<>();
    try (ResultSet rows = statement.executeQuery(killers)) {
      while (rows.next()) {
        kills.add(rows.getString(1));
      }
    }
    for (String kill : kills) {
      try {
        statement.execute(kill);
      } catch (SQLException e) {
        if (e.getErrorCode() != MARIADB_UNKNOWN_THREAD) {
          throw e;
        }
      }
    }
    return !kills.isEmpty();
  }
}
