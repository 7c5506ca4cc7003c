package io.github.repeatguard.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.tck.LockProviderTck;
import io.github.repeatguard.testsupport.Store;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("io.github.repeatguard.jdbc.TestTable#stores")
class JdbcTckTest extends LockProviderTck {
  private final TestTable table;

  JdbcTckTest(Store store) throws SQLException {
    table = TestTable.on(store);
    table.execute(table.dialect().ddl());
  }

  @Override
  protected LockProvider newProvider() {
    return table.provider();
  }

  @Override
  protected Optional<String> url() {
    // MySQL dates the certificate that it makes from now, so a child an hour behind refuses it.
    String noTls = "&sslMode=DISABLED&allowPublicKeyRetrieval=true";
    return Optional.of(table.url() + (table.store() == Store.MYSQL ? noTls : ""));
  }

  @Override
  protected OptionalLong storedEntries(String keyPrefix) {
    return OptionalLong.of(table.count("entry_key LIKE '" + keyPrefix + "%'"));
  }

  @Override
  protected Optional<BorrowedClient> borrowedClient() {
    HikariDataSource pool = table.pool(3);
    JdbcLockProvider.Builder builder = JdbcLockProvider.builder(pool).table(table.name());
    return Optional.of(new BorrowedClient(builder::build, pool));
  }

  @Override
  protected Optional<AutoCloseable> breakKey(String key) {
    String name = TestTable.unique();
    table.execute(
        "ALTER TABLE {table} ADD CONSTRAINT %s CHECK (entry_key <> '%s')".formatted(name, key));
    return Optional.of(() -> table.execute("ALTER TABLE {table} DROP CONSTRAINT " + name));
  }

  @Override
  protected Optional<AutoCloseable> blockKey(String key) throws SQLException {
    Connection db = table.connect();
    db.setAutoCommit(false);
    try (Statement lock = db.createStatement()) {
      lock.execute(
          "SELECT * FROM %s WHERE entry_key = '%s' FOR UPDATE".formatted(table.name(), key));
    }
    return Optional.of(db);
  }

  @Override
  protected Optional<Connection> newConnection() throws SQLException {
    return Optional.of(table.connect());
  }

  @Override
  protected Optional<Connection> newConnectionElsewhere() throws SQLException {
    // All databases of one MySQL server share its transactions, so there H2 stands for another.
    String url =
        table.store() == Store.POSTGRESQL
            ? table.store().url().replace("/postgres?", "/template1?")
            : "jdbc:h2:mem:";
    return Optional.of(DriverManager.getConnection(url));
  }

  @Override
  protected boolean requireEveryRule() {
    return true;
  }
}
