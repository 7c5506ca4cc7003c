package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.testsupport.Store;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;

class PurgeTest {
  private Database database;

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  @OnEachDatabase
  void oneStepIsBoundedAndOneRunClearsABacklogButNoLiveRow(Store store) throws Exception {
    TestTable table = withExpiredRows(store, 12);
    try (JdbcLockProvider provider = table.provider()) {
      provider.acquire("live", entry("a"), LONG);
    }

    assertThat(new Purge(database).step(Purge.EARLIEST).deleted()).isEqualTo(Dialect.PURGE_STEP);
    assertThat(table.count("token = 'old'")).isEqualTo(4096 - Dialect.PURGE_STEP);
    new Purge(database).run();
    assertThat(table.count("token = 'old'")).isZero();
    assertThat(table.count("token = 'a'")).isOne();
  }

  @OnEachDatabase
  void aRowThatIsAcquiredWhileThePurgeLooksAtItStays(Store store) throws Exception {
    TestTable table = withExpiredRows(store, 2);
    try (Connection acquirer = table.connect();
        Statement statement = acquirer.createStatement()) {
      acquirer.setAutoCommit(false);
      statement.execute(
          "UPDATE %s SET token = 'new', expires_at = %d WHERE entry_key = 'k'"
              .formatted(table.name(), Long.MAX_VALUE));
      CompletableFuture<Void> purge = CompletableFuture.runAsync(new Purge(database));
      // The purge either passes over the locked row or waits for it.
      purge.copy().completeOnTimeout(null, 500, TimeUnit.MILLISECONDS).join();
      acquirer.commit();
      purge.join();
    }
    assertThat(table.count("token = 'new'")).isOne();
    assertThat(table.count("token = 'old'")).isZero();
  }

  private TestTable withExpiredRows(Store store, int doublings) throws Exception {
    TestTable table = TestTable.on(store);
    database = TestTable.database(table.url());
    table.execute(table.dialect().ddl());
    assertThat(new Purge(database).step(Purge.EARLIEST).found()).isZero();
    String insert = "INSERT INTO {table} (" + Dialect.COLUMNS + ") ";
    StringBuilder script = new StringBuilder(insert + "VALUES ('k', 'old', '', 1);\n");
    for (int i = 0; i < doublings; i++) {
      script.append(insert);
      script.append(
          "SELECT CONCAT(entry_key, '-%d'), token, payload, expires_at + %d FROM {table};\n"
              .formatted(i, i % 3));
    }
    table.execute(script.toString());
    return table;
  }
}
