package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.OpenTransaction.begin;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.testsupport.LocalServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * InnoDB shows a commit a moment before it writes it to disk. These tests stretch that moment, and
 * crash the server in it.
 */
class UnwrittenCommitTest {
  private static LocalServer server;

  private final String key = TestTable.unique();
  private JdbcLockProvider provider;

  @BeforeAll
  static void startServer() {
    server = LocalServer.mariadb().option("innodb-flush-log-at-timeout", "2700").start();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void openProvider() {
    provider = JdbcLockProvider.builder(server.url()).build();
  }

  @AfterEach
  void closeProvider() {
    provider.close();
  }

  @Test
  void anEntryThatWasReadOutlivesACrash() throws SQLException {
    commitWithoutWriting();
    assertThat(provider.read(key)).contains(entry("first"));
    assertThatTheEntryOutlivesACrash();
  }

  @Test
  void anEntryThatADuplicatesInsertMetOutlivesACrash() throws SQLException {
    try (OpenTransaction tx = begin(provider, connect())) {
      // After so many new keys, an acquire inserts without reading first.
      List<String> others = IntStream.range(0, 300).mapToObj(i -> key + "-" + i).toList();
      tx.acquireAll(others, "other");
      tx.db().commit();
    }
    commitWithoutWriting();
    try (OpenTransaction duplicate = begin(provider, connect())) {
      assertThat(duplicate.acquire(key, "second")).isEqualTo(entry("first"));
    }
    assertThatTheEntryOutlivesACrash();
  }

  private void commitWithoutWriting() throws SQLException {
    try (OpenTransaction tx = begin(provider, connect())) {
      Sql.execute(tx.db(), "SET GLOBAL innodb_flush_log_at_trx_commit = 0");
      tx.acquire(key, "first");
      tx.db().commit();
      Sql.execute(tx.db(), "SET GLOBAL innodb_flush_log_at_trx_commit = 1");
    }
  }

  private void assertThatTheEntryOutlivesACrash() {
    server.restart();
    assertThat(provider.read(key)).contains(entry("first"));
  }

  private static Connection connect() throws SQLException {
    return DriverManager.getConnection(server.url());
  }
}
