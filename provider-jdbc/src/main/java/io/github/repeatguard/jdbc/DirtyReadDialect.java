package io.github.repeatguard.jdbc;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_READ_UNCOMMITTED;

import io.github.repeatguard.jdbc.Row.Uncommitted;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * What H2, MariaDB and MySQL share: READ UNCOMMITTED shows the rows of open transactions, with no
 * lock and no wait. A row that a caller's transaction writes carries a mark, which tells it from
 * one that a statement of the provider is about to commit.
 */
abstract class DirtyReadDialect extends Dialect {
  /** Lacks its list of keys. */
  final String select;

  /** {@code mark} selects a text that is not empty on the rows of callers' transactions. */
  DirtyReadDialect(TableName table, String script, String now, String mark) {
    super(table, script, now);
    select = sql("SELECT %s, {now}, %s FROM {table} ".formatted(COLUMNS, mark));
  }

  /** Prepares a statement that the server ends by itself before this client gives up on it. */
  abstract PreparedStatement prepare(Connection connection, String sql) throws SQLException;

  /** Runs {@link #deleteExpired}, and does not wait long for a lock. */
  abstract int delete(Connection connection, List<String> keys) throws SQLException;

  @Override
  final void execute(Connection connection, String sql) throws SQLException {
    try (PreparedStatement statement = prepare(connection, sql)) {
      statement.execute();
    }
  }

  @Override
  final Map<String, Row> read(Connection connection, List<String> keys) throws SQLException {
    // A borrowed pool may be at READ UNCOMMITTED.
    Map<String, Row> rows = readAt(connection, TRANSACTION_READ_COMMITTED, keys);
    makeDurable(connection, rows);
    return rows;
  }

  /** Returns once no crash can undo the commits that made these rows live. */
  void makeDurable(Connection connection, Map<String, Row> committed) throws SQLException {}

  @Override
  final Map<String, Row> readWithUncommitted(
      Connection connection, List<String> keys, boolean forAcquires) throws SQLException {
    Map<String, Row> dirty = readAt(connection, TRANSACTION_READ_UNCOMMITTED, keys);
    if (forAcquires && dirty.isEmpty()) {
      return dirty;
    }
    Map<String, Row> rows = read(connection, keys);
    dirty
        .entrySet()
        .removeIf(
            row ->
                row.getValue().mark().isEmpty() || row.getValue().isSameAs(rows.get(row.getKey())));
    if (!dirty.isEmpty()) {
      // A row may also differ because it was committed, and has since been replaced or purged.
      readAt(connection, TRANSACTION_READ_UNCOMMITTED, List.copyOf(dirty.keySet()))
          .forEach(
              (key, row) -> {
                if (row.isSameAs(dirty.get(key))) {
                  rows.put(key, row.with(Uncommitted.YES));
                }
              });
    }
    return rows;
  }

  @Override
  final Purge.Step purge(Handle handle, long from) throws SQLException {
    String query =
        "SELECT entry_key, expires_at FROM {table} WHERE expires_at >= ? AND expires_at < {now}"
            + " ORDER BY expires_at "
            + firstRows(PURGE_STEP);
    List<String> keys = new ArrayList<>();
    long last = from;
    try (PreparedStatement statement = prepare(handle.getConnection(), sql(query))) {
      // MySQL's driver refuses executeQuery for a statement with MariaDB's settings in front.
      Sql.bind(statement, from).execute();
      ResultSet expired = statement.getResultSet();
      while (expired.next()) {
        keys.add(expired.getString(1));
        last = expired.getLong(2);
      }
    }
    int deleted = keys.isEmpty() ? 0 : deleteUnlocked(handle.getConnection(), keys);
    return new Purge.Step(keys.size(), deleted, last);
  }

  String firstRows(int count) {
    return "LIMIT " + count;
  }

  /** The sum rules out the expiry index, so rows are locked in key order, as batches lock them. */
  final String deleteExpired(List<String> keys) {
    return sql("DELETE FROM {table} " + whereKeyIn(keys) + " AND expires_at + 0 < {now}");
  }

  static String whereKeyIn(List<String> keys) {
    return "WHERE entry_key IN (" + Sql.repeat("?", keys.size()) + ")";
  }

  /** Stands in for a read from outside: any key with no live row may have an uncommitted one. */
  static Map<String, Row> unconfirmed(List<String> keys, Map<String, Row> known) {
    Map<String, Row> rows = new HashMap<>();
    for (String key : keys) {
      Row row = known.getOrDefault(key, Row.ABSENT);
      rows.put(key, row.live() ? row : row.with(Uncommitted.POSSIBLY));
    }
    return rows;
  }

  private Map<String, Row> readAt(Connection connection, int isolation, List<String> keys)
      throws SQLException {
    try (PreparedStatement statement = prepare(connection, select + whereKeyIn(keys))) {
      return at(connection, isolation, () -> Row.from(Sql.bind(statement, keys.toArray())));
    } catch (SQLException e) {
      // Only a lock on the whole table stops a read.
      throw asTableLock(e);
    }
  }

  private int deleteUnlocked(Connection connection, List<String> keys) throws SQLException {
    try {
      return delete(connection, keys);
    } catch (SQLException e) {
      if (kindOf(e) != FailureKind.LOCKED) {
        throw e;
      }
      int half = keys.size() / 2;
      return half == 0 || Thread.currentThread().isInterrupted()
          ? 0
          : deleteUnlocked(connection, keys.subList(0, half))
              + deleteUnlocked(connection, keys.subList(half, keys.size()));
    }
  }
}
