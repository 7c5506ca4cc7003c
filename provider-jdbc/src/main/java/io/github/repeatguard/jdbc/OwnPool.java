package io.github.repeatguard.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** A pool for one provider. It connects in the background, and grows only under load. */
record OwnPool(HikariDataSource dataSource, String store, boolean callerMaySend) implements Pool {
  private static final AtomicInteger COUNT = new AtomicInteger();

  static OwnPool at(JdbcUrl url, int size) {
    HikariConfig config = new HikariConfig();
    config.setDataSource(new DriverSource(url));
    return new OwnPool(start(config, url.address(), size), url.toString(), true);
  }

  /** The application's driver may have no time-outs, so callers do not send through this one. */
  static OwnPool like(HikariConfig application, int size) {
    HikariConfig config = new HikariConfig();
    application.copyStateTo(config);
    config.setAutoCommit(true);
    config.setReadOnly(false);
    config.setRegisterMbeans(false);
    String url = String.valueOf(config.getJdbcUrl());
    return new OwnPool(start(config, url, size), "The application's database", false);
  }

  private static HikariDataSource start(HikariConfig config, String url, int size) {
    config.setPoolName("repeatguard-jdbc-" + COUNT.incrementAndGet());
    config.setMaximumPoolSize(size);
    config.setMinimumIdle(1);
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(Deadline.FOR_CONNECTION.toMillis());
    config.setValidationTimeout(Duration.ofSeconds(1).toMillis());
    if (H2Dialect.isEmbedded(url)) {
      // An embedded database closes with its last connection, and one in memory is then gone.
      config.setMaxLifetime(0);
    }
    return new HikariDataSource(config);
  }

  @Override
  public String whyNoConnection() {
    return "Could not connect. Check that the database is up, and the URL's address and login.";
  }

  @Override
  public void discard(Connection connection) {
    dataSource.evictConnection(connection);
  }

  @Override
  public void discardAll() {
    dataSource.getHikariPoolMXBean().softEvictConnections();
  }

  @Override
  public void close() {
    dataSource.close();
  }
}
