package io.github.repeatguard.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** A pool for one provider. It connects in the background, and grows only under load. */
final class OwnPool implements Pool {
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final String store;
  private final HikariDataSource hikari;

  OwnPool(JdbcUrl url, int size) {
    HikariConfig config = new HikariConfig();
    config.setDataSource(new DriverSource(url));
    config.setPoolName("repeatguard-jdbc-" + COUNT.incrementAndGet());
    config.setMaximumPoolSize(size);
    config.setMinimumIdle(1);
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(Deadline.FOR_CONNECTION.toMillis());
    config.setValidationTimeout(Duration.ofSeconds(1).toMillis());
    if (JdbcUrl.isEmbedded(url.address())) {
      // An embedded database closes with its last connection, and one in memory is then gone.
      config.setMaxLifetime(0);
    }
    this.store = url.toString();
    this.hikari = new HikariDataSource(config);
  }

  @Override
  public DataSource dataSource() {
    return hikari;
  }

  @Override
  public String store() {
    return store;
  }

  @Override
  public boolean isOwn() {
    return true;
  }

  @Override
  public String whyNoConnection() {
    return "Could not connect. Check that the database is up, and the URL's address and login.";
  }

  @Override
  public void discard(Connection connection) {
    hikari.evictConnection(connection);
  }

  @Override
  public void close() {
    hikari.close();
  }
}
