package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.OpenTransaction.begin;
import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static io.github.repeatguard.spi.JoinableLockProvider.UNCOMMITTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.Store;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MariaDB as people run it. */
class MariaDbTest {
  private final TestTable table = TestTable.on(Store.MARIADB);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ORACLE",
        "SIMULTANEOUS_ASSIGNMENT",
        "ANSI",
        "TRADITIONAL",
        "NO_BACKSLASH_ESCAPES",
        "EMPTY_STRING_IS_NULL"
      })
  void itWorksInEverySqlMode(String mode) throws Exception {
    assertWorks(Store.MARIADB.url() + "&sessionVariables=sql_mode=" + mode);
  }

  @Test
  void itWorksThroughMySqlsDriver() throws Exception {
    assertWorks(Store.MARIADB.url().replace("mariadb", "mysql").replace("=disable", "=DISABLED"));
  }

  @Test
  void itsDriverTakesMySqlsSchemeWhenTheUrlPermitsThat() {
    String url = table.url().replace("mariadb", "mysql") + "&permitMysqlScheme";
    try (JdbcLockProvider provider = JdbcLockProvider.builder(url).build()) {
      assertThat(provider.acquire("key", entry("a"), LONG)).isEqualTo(entry("a"));
    }
  }

  @Test
  void aConnectionToAnotherDatabaseOfTheSameServerIsRefused() throws Exception {
    String other = TestTable.unique();
    table.execute("CREATE DATABASE " + other);
    String url = table.url().replace("/repeatguard?", "/" + other + "?");
    try (JdbcLockProvider provider = JdbcLockProvider.builder(url).build();
        JdbcLockProvider twin = table.provider();
        Connection db = table.connect()) {
      twin.read("creates-the-table");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> begin(provider, db))
          .withMessageContaining("another database");
    }
  }

  @Test
  void aBorrowedPoolAtReadUncommittedShowsNoUncommittedEntry() throws Exception {
    try (HikariDataSource pool = table.pool(1);
        JdbcLockProvider joining = table.provider();
        JdbcLockProvider provider = JdbcLockProvider.builder(pool).table(table.name()).build();
        OpenTransaction tx = begin(joining, table.connect())) {
      pool.setTransactionIsolation("TRANSACTION_READ_UNCOMMITTED");
      tx.acquire("key", "a");
      assertThat(provider.read("key")).isEmpty();
      assertThat(provider.acquire("key", entry("b"), LONG)).isEqualTo(UNCOMMITTED);
    }
  }

  @Test
  void theServerEndsAStatementOnALockedTableBeforeItsClientLeaves() throws Exception {
    try (JdbcLockProvider provider = table.provider();
        Connection blocker = table.connect()) {
      provider.read("key");
      Sql.execute(blocker, "LOCK TABLES " + table.name() + " WRITE");
      assertThatThrownBy(() -> provider.acquire("key", entry("a"), LONG))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("max_statement_time");
    }
  }

  /** Aurora answers 1836 on a writer that has been demoted. The first connection mocks that. */
  @ParameterizedTest
  @ValueSource(ints = {1290, 1836})
  void aConnectionToADemotedWriterIsDroppedAndTheCallGoesOn(int code) throws Exception {
    AtomicBoolean demoted = new AtomicBoolean();
    List<String> calls = new CopyOnWriteArrayList<>();
    try (Connection real = table.connect()) {
      Connection lent = BorrowedPoolTest.lent(real, calls);
      Connection toWriter =
          BorrowedPoolTest.proxy(
              Connection.class,
              (self, method, arguments) -> {
                if (demoted.get() && method.getName().equals("prepareStatement")) {
                  throw new SQLException("Running in read-only mode", "HY000", code);
                }
                return method.invoke(lent, arguments);
              });
      try (JdbcLockProvider provider =
          JdbcLockProvider.builder(
                  BorrowedPoolTest.dataSource(
                      () -> calls.contains("abort") ? table.connect() : toWriter))
              .table(table.name())
              .build()) {
        provider.acquire("key", entry("a"), LONG);
        demoted.set(true);
        assertThat(provider.replace("key", "a", entry("b"), LONG)).isTrue();
        assertThat(calls).contains("abort");
      }
    }
  }

  private void assertWorks(String url) throws Exception {
    String own = url + "&repeatguardTable=" + table.name();
    Entry binary = new Entry("b", new byte[] {0, '\'', '\\', -1});
    Database purger = TestTable.database(own);
    try (JdbcLockProvider provider = JdbcLockProvider.builder(own).build()) {
      assertThat(provider.acquire("key", entry("a"), LONG)).isEqualTo(entry("a"));
      assertThat(provider.replace("key", "a", binary, LONG)).isTrue();
      assertThat(provider.acquire("key", entry("c"), LONG)).isEqualTo(binary);
      provider.release("key", "b");
      assertThat(provider.read("key")).isEmpty();
      assertThat(provider.acquire("key", entry("c"), Duration.ofMillis(1))).isEqualTo(entry("c"));
      Thread.sleep(10);

      try (OpenTransaction tx = begin(provider, DriverManager.getConnection(url))) {
        assertThat(tx.acquireAll(List.of("key", "new"), "d")).containsOnly(entry("d"));
        assertThat(provider.acquire("new", entry("e"), LONG)).isEqualTo(UNCOMMITTED);
        assertThat(tx.send(Command.replace("key", "d", binary, LONG)).applied()).isTrue();
        tx.send(Command.release("new", "d"));
        tx.db().commit();
      }
      assertThat(provider.read("key")).contains(binary);
      new Purge(purger).run();
      assertThat(table.count("entry_key = 'new'")).isZero();
    } finally {
      purger.close();
    }
  }
}
