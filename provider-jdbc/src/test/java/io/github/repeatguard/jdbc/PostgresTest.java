package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static io.github.repeatguard.jdbc.TestTable.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.LocalServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** PostgreSQL as people run it. Each test has a database of its own on a private server. */
class PostgresTest {
  private static LocalServer server;
  private static Connection admin;

  private final String database = TestTable.unique();

  PostgresTest() throws SQLException {
    Sql.execute(admin, "CREATE DATABASE " + database);
  }

  @BeforeAll
  static void startServer() throws SQLException {
    server = LocalServer.postgresql().option("log_connections", "on").start();
    admin = DriverManager.getConnection(server.url());
  }

  @AfterAll
  static void stopServer() throws SQLException {
    admin.close();
    server.close();
  }

  @Test
  void aLockedTableTakesNoMoreThanTheLimitOfTheServersConnections() throws Exception {
    try (JdbcLockProvider provider =
            JdbcLockProvider.builder(url(server)).maxConnections(2).build();
        Connection blocker = DriverManager.getConnection(url(server))) {
      provider.read("key");
      blocker.setAutoCommit(false);
      Sql.execute(blocker, "LOCK TABLE repeatguard_entries");
      assertEveryCallFailsWithinThreeConnections(provider);
      blocker.rollback();
      assertRecovers(provider);
    }
  }

  @Test
  void anAbsentSynchronousStandbyConfirmsNothingAndTakesNoMoreConnections() throws Exception {
    try (JdbcLockProvider provider =
        JdbcLockProvider.builder(url(server)).maxConnections(2).build()) {
      provider.read("key");
      awaitStandbys("absent");
      try {
        assertEveryCallFailsWithinThreeConnections(provider);
      } finally {
        awaitStandbys("");
      }
      assertRecovers(provider);
    }
  }

  @Test
  void aReadOnlyServerIsNamedAfterAHandfulOfLogins() throws Exception {
    try (JdbcLockProvider creator = JdbcLockProvider.builder(url(server)).build()) {
      creator.read("key");
    }
    Sql.execute(admin, "ALTER DATABASE " + database + " SET default_transaction_read_only = on");
    long before = logins();
    try (JdbcLockProvider provider = JdbcLockProvider.builder(url(server)).build()) {
      for (int i = 0; i < 20; i++) {
        assertThatThrownBy(() -> provider.acquire("key", entry("a"), LONG))
            .hasMessageContaining("the database is read-only");
      }
      assertThatThrownBy(() -> provider.read("key")).hasMessageContaining("read-only");
      assertThat(logins() - before).isLessThan(10);

      Sql.execute(admin, "ALTER DATABASE " + database + " RESET default_transaction_read_only");
      assertRecovers(provider);
    }
  }

  /** A function of the same name stands in for the other product's answer. */
  @ParameterizedTest
  @CsvSource({
    "YugabyteDB, PostgreSQL 15.2-YB-2.25.0.0-b0 on x86_64-pc-linux-gnu",
    "CockroachDB, CockroachDB CCL v24.3.1 (x86_64-pc-linux-gnu)"
  })
  void aDatabaseThatOnlySpeaksItsProtocolIsRefusedByName(String product, String version)
      throws Exception {
    try (Connection db = DriverManager.getConnection(url(server))) {
      Sql.execute(db, "CREATE FUNCTION public.version() RETURNS text RETURN '" + version + "'");
    }
    try (JdbcLockProvider provider =
        JdbcLockProvider.builder(url(server) + "&currentSchema=public,pg_catalog").build()) {
      assertThatThrownBy(() -> provider.read("key"))
          .hasMessageContainingAll(product, "not been tested");
    }
  }

  @Test
  void pgBouncerWorksWithAPlainUrlAndNoSessionIsChanged() throws Exception {
    Sql.execute(
        admin, "ALTER DATABASE " + database + " SET default_transaction_isolation = serializable");
    // Each transaction goes to the next of two sessions.
    try (LocalServer pooler = pooler(2);
        JdbcLockProvider one = JdbcLockProvider.builder(url(pooler)).build();
        JdbcLockProvider two = JdbcLockProvider.builder(url(pooler)).build();
        Connection other = DriverManager.getConnection(url(pooler) + "&prepareThreshold=0")) {
      inParallel(
          9,
          thread -> {
            JdbcLockProvider provider = thread % 2 == 0 ? one : two;
            for (int i = 0; i < 60; i++) {
              String token = thread + "x" + i;
              if (thread == 0) {
                assertThat(sessionState(other)).isEqualTo("serializable 0 0 0");
              } else if (provider
                  .acquire("key" + i % 3, entry(token), LONG)
                  .token()
                  .equals(token)) {
                assertThat(provider.read("key" + i % 3)).contains(entry(token));
                provider.release("key" + i % 3, token);
              }
            }
          });
      for (int i = 0; i < 4; i++) {
        assertThat(sessionState(other)).isEqualTo("serializable 0 0 0");
      }
    }
  }

  @Test
  void withinWorksThroughPgBouncer() throws Exception {
    try (LocalServer pooler = pooler(4);
        RepeatGuard guard = RepeatGuard.create(url(pooler));
        Connection first = DriverManager.getConnection(url(pooler) + "&prepareThreshold=0");
        Connection second = DriverManager.getConnection(url(pooler) + "&prepareThreshold=0")) {
      first.setAutoCommit(false);
      second.setAutoCommit(false);
      for (int i = 0; i < 20; i++) {
        Key key = Key.id("pay", i);
        assertThat(guard.within(first).tryRun(key, () -> {}).ran()).isTrue();
        assertThat(guard.within(second).tryRun(key, () -> {}))
            .isInstanceOf(Outcome.InProgress.class);
        assertThat(guard.tryRun(key, () -> {})).isInstanceOf(Outcome.InProgress.class);
        first.commit();
        assertThat(guard.within(second).tryRun(key, () -> {}))
            .isInstanceOf(Outcome.AlreadyDone.class);
        second.rollback();
      }
      first.setAutoCommit(true);
      for (int i = 0; i < 4; i++) {
        assertThat(sessionState(first)).isEqualTo("read committed 0 0 0");
      }
    }
  }

  private static LocalServer pooler(int sessions) {
    return LocalServer.pgbouncer(server)
        .option("default_pool_size", "" + sessions)
        .option("server_round_robin", "1")
        .start();
  }

  /** The isolation level, lock time-out, prepared statements and advisory locks. */
  private static String sessionState(Connection db) {
    try {
      return Sql.text(
          db,
          """
          SELECT concat_ws(' ', current_setting('transaction_isolation'),
            current_setting('lock_timeout'), (SELECT count(*) FROM pg_prepared_statements),
            (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()))
          """);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  /** Goes on for longer than a client waits for an answer, when it would open a new connection. */
  private void assertEveryCallFailsWithinThreeConnections(JdbcLockProvider provider)
      throws Exception {
    String count =
        "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'RepeatGuard' AND datname = '%s'"
            .formatted(database);
    List<Command> calls = new ArrayList<>();
    for (int i = 0; i < 110; i++) {
      calls.add(Command.acquire("key" + i, entry("a"), LONG));
      provider.submit(calls.subList(i, i + 1), Runnable::run);
      assertThat(Integer.parseInt(Sql.text(admin, count))).isLessThanOrEqualTo(3);
      Thread.sleep(50);
    }
    await().until(calls.get(0)::isAnswered);
    assertThat(calls)
        .filteredOn(Command::isAnswered)
        .allSatisfy(call -> assertThatThrownBy(call::live).isInstanceOf(StoreException.class));
  }

  private static void assertRecovers(JdbcLockProvider provider) {
    await()
        .atMost(Duration.ofSeconds(30))
        .ignoreException(StoreException.class)
        .until(() -> provider.acquire("after", entry("a"), LONG).equals(entry("a")));
  }

  private static void awaitStandbys(String names) throws Exception {
    Sql.execute(admin, "ALTER SYSTEM SET synchronous_standby_names = '" + names + "'");
    Sql.execute(admin, "SELECT pg_reload_conf()");
    await()
        .pollDelay(Duration.ofMillis(300))
        .until(() -> Sql.text(admin, "SHOW synchronous_standby_names").equals(names));
  }

  private long logins() {
    return server
        .log()
        .lines()
        .filter(line -> line.contains("authorized") && line.contains(database))
        .count();
  }

  private String url(LocalServer via) {
    return via.url().replace("/postgres?", "/" + database + "?");
  }
}
