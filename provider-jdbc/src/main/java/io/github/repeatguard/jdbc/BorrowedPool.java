package io.github.repeatguard.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** The application's pool. It goes by its class, because its {@code toString} may show a URL. */
record BorrowedPool(DataSource dataSource) implements Pool {
  @Override
  public String store() {
    return "The database behind " + dataSource.getClass().getSimpleName();
  }

  @Override
  public boolean callerMaySend() {
    return false;
  }

  @Override
  public String whyNoConnection() {
    String name =
        dataSource instanceof HikariDataSource hikari && hikari.getPoolName() != null
            ? hikari.getPoolName()
            : dataSource.getClass().getSimpleName();
    return "The pool "
        + name
        + " gave no connection. Either the database is down, or callers' open transactions hold"
        + " them all: then build the provider from a URL, which gives it a pool of its own.";
  }

  @Override
  public void discard(Connection connection) throws SQLException {
    if (dataSource instanceof HikariDataSource hikari) {
      hikari.evictConnection(connection);
    } else {
      connection.abort(Runnable::run);
    }
  }

  @Override
  public void close() {}
}
