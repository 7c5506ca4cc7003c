package io.github.repeatguard.jdbc;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Connects to a URL. HikariCP's own class for this sets the login time-out of the whole JVM, and
 * lets the pool log whatever a driver's exception quotes.
 */
final class DriverSource implements DataSource {
  private final Driver driver;
  private final String address;
  private final Properties options;

  DriverSource(JdbcUrl url) {
    this.address = url.address();
    this.options = url.options();
    this.driver = driverFor(url);
  }

  private static Driver driverFor(JdbcUrl url) {
    try {
      // DriverManager looks for drivers once, with whichever class loader came first.
      for (Driver driver : ServiceLoader.load(Driver.class)) {
        if (driver.acceptsURL(url.address())) {
          return driver;
        }
      }
      return DriverManager.getDriver(url.address());
    } catch (SQLException e) {
      throw url.invalid(
          "no JDBC driver takes it. Check its form, and that %s is on the class path"
              .formatted(url.rules().artifact()));
    }
  }

  @Override
  public Connection getConnection() throws SQLException {
    try {
      return driver.connect(address, (Properties) options.clone());
    } catch (SQLException | RuntimeException e) {
      throw Redaction.of(e);
    }
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  /** The driver's options hold the time-outs. */
  @Override
  public void setLoginTimeout(int seconds) {}

  @Override
  public int getLoginTimeout() {
    return 0;
  }

  @Override
  public void setLogWriter(PrintWriter writer) {}

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return null;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return driver.getParentLogger();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    throw new SQLException("This DataSource wraps nothing");
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }
}
