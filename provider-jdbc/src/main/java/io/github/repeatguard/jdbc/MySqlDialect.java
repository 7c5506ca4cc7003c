package io.github.repeatguard.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * MySQL. Its upsert returns no rows, so they are read in the same transaction, while they are still
 * locked. A lone command first tries plain statements, where a count of 1 proves that it applied.
 *
 * <p>A write waits at least a second for a lock, so the provider's own first test their rows.
 */
final class MySqlDialect extends InnoDbDialect {
  static final UrlRules URL =
      new UrlRules(
          "com.mysql:mysql-connector-j",
          UrlRules::formDecoded,
          options -> addDefaults(options, "trustCertificateKeyStoreUrl", "VERIFY_IDENTITY"));

  private static final String UPDATE =
      "UPDATE {table} SET token = ?, payload = ?, expires_at = {now} + ? WHERE entry_key = ? AND ";

  private final String ending = upsertEnding();
  private final String selectWritten = sql("SELECT " + COLUMNS + " FROM {table} ");
  private final String selectKeys = sql("SELECT entry_key FROM {table} FORCE INDEX (PRIMARY) ");
  private final String acquire =
      sql("INSERT IGNORE INTO {table} (" + COLUMNS + ") VALUES (?, ?, ?, {now} + ?)");
  private final String takeOver = sql(UPDATE + "expires_at + 0 < {now}");
  private final String replace = sql(UPDATE + "token = ? AND expires_at + 0 >= {now}");
  private final String release = sql("DELETE FROM {table} WHERE entry_key = ? AND token = ?");

  MySqlDialect(TableName table, boolean rollsBackOnTimeout, boolean hasBinaryLog) {
    super(table, rollsBackOnTimeout, hasBinaryLog);
  }

  @Override
  String serverId() {
    return "@@hostname, @@port, @@datadir, @@server_id";
  }

  @Override
  String onDuplicateKey(String assignments) {
    return " AS proposed" + resolve(assignments, "proposed.$1");
  }

  @Override
  PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    statement.setQueryTimeout(Deadline.secondsForStatement(connection));
    return statement;
  }

  @Override
  Map<String, Row> upsert(Handle handle, List<UpsertRow> rows, boolean again) throws SQLException {
    Connection connection = handle.getConnection();
    List<String> keys = UpsertRow.keys(rows);
    requireUnlocked(connection, keys);
    if (rows.size() == 1 && appliesAlone(connection, rows.get(0))) {
      return written(rows);
    }
    // Jdbi's transactions go by the auto-commit mode that the pool handed out, which has changed.
    try (Transaction transaction = new Transaction(connection);
        PreparedStatement upsert = connection.prepareStatement(upsertOf(rows) + ending);
        PreparedStatement query = connection.prepareStatement(selectWritten + whereKeyIn(keys))) {
      withinASecond(bindRows(upsert, rows));
      Map<String, Row> after = Row.from(Sql.bind(query, keys.toArray()));
      transaction.commit();
      return after;
    }
  }

  @Override
  int delete(Connection connection, List<String> keys) throws SQLException {
    requireUnlocked(connection, keys);
    return update(connection, deleteExpired(keys), keys.toArray());
  }

  @Override
  void requireJoinable(Connection db) {
    if (rollsBackOnTimeout) {
      throw new IllegalArgumentException(
          "This MySQL has innodb_rollback_on_timeout=ON, so a duplicate would lose its whole transaction. Turn that off.");
    }
  }

  /** Two duplicates that both reach an expired row would wait for each other, and deadlock. */
  @Override
  long newKeysToReadFirst() {
    return Long.MAX_VALUE;
  }

  @Override
  int write(Connection db, String sql, Object... values) throws SQLException {
    String before = Sql.text(db, "SELECT @@innodb_lock_wait_timeout");
    Sql.execute(db, "SET innodb_lock_wait_timeout = 1");
    return Sql.thenUndo(
        () -> Sql.update(db, sql, values),
        () -> Sql.execute(db, "SET innodb_lock_wait_timeout = " + before));
  }

  private void requireUnlocked(Connection connection, List<String> keys) throws SQLException {
    try (PreparedStatement test =
        prepare(connection, selectKeys + whereKeyIn(keys) + " FOR UPDATE NOWAIT")) {
      Sql.bind(test, keys.toArray()).execute();
    }
  }

  private boolean appliesAlone(Connection connection, UpsertRow row) throws SQLException {
    String token = row.entry().token();
    byte[] value = row.entry().value();
    String expected = row.expected();
    if (expected == null) {
      return update(connection, acquire, row.key(), token, value, row.ttl()) == 1
          || update(connection, takeOver, token, value, row.ttl(), row.key()) == 1;
    }
    return row.ttl() > 0
        ? update(connection, replace, token, value, row.ttl(), row.key(), expected) == 1
        : update(connection, release, row.key(), expected) == 1;
  }

  private static int update(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return withinASecond(Sql.bind(statement, values));
    }
  }

  /** Ends a write that meets a lock after all, such as one that was taken since the test. */
  private static int withinASecond(PreparedStatement write) throws SQLException {
    try {
      write.setQueryTimeout(1);
      return write.executeUpdate();
    } catch (SQLTimeoutException e) {
      throw lockWaitTimeout(e);
    }
  }

  private static final class Transaction implements AutoCloseable {
    private final Connection connection;
    private boolean committed;

    Transaction(Connection connection) throws SQLException {
      this.connection = connection;
      connection.setAutoCommit(false);
    }

    /** Turning auto-commit on commits, which saves a round trip. */
    void commit() throws SQLException {
      connection.setAutoCommit(true);
      committed = true;
    }

    @Override
    public void close() throws SQLException {
      if (!committed) {
        connection.rollback();
        connection.setAutoCommit(true);
      }
    }
  }
}
