package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.SqlStatement;
import org.jdbi.v3.core.statement.StatementContext;

/**
 * One database: its errors, and its SQL for one table. A subclass also has its {@link UrlRules}.
 *
 * <p>Every command is a {@link UpsertRow} to one upsert, which locks the key's row and then
 * decides. A release, and any command that meets an expired row, marks the row as free: it sets the
 * expiry to minus the time. So a slow renewal that read the clock in time cannot revive an entry
 * that another call has seen as expired, and after the upsert a row is live just if its expiry is
 * positive.
 *
 * <p>In templates, {@code {table}} is the table, {@code {now}} the statement's start in epoch
 * milliseconds, {@code e} the existing row and {@code p} the proposed one.
 */
abstract class Dialect {
  /** Below 1,000, where MariaDB turns an IN list into a join and may lock in another order. */
  static final int PURGE_STEP = 500;

  static final String COLUMNS = "entry_key, token, payload, expires_at";

  static final String APPLIES =
      "(p.expected IS NULL AND e.expires_at < {now}"
          + " OR p.expected = e.token AND e.expires_at >= {now})";

  private final TableName table;
  private final String now;

  Dialect(TableName table, String now) {
    this.table = table;
    this.now = now;
  }

  static Dialect of(DatabaseMetaData database, TableName table) throws SQLException {
    String product = database.getDatabaseProductName();
    if (product.equals("H2") && database.getDatabaseMajorVersion() < 2) {
      throw new StoreException("H2 1.x locks rows differently in a merge. Use H2 2.x.");
    }
    return switch (product) {
      case "H2" -> new H2Dialect(table);
      case "PostgreSQL" -> new PostgresDialect(table);
      // Either driver can talk to either server.
      case "MySQL", "MariaDB" ->
          database.getDatabaseProductVersion().contains("MariaDB")
              ? new MariaDbDialect(table)
              : new MySqlDialect(table);
      default ->
          throw new StoreException(
              product + " is not supported. Use H2, PostgreSQL, MySQL or MariaDB.");
    };
  }

  abstract FailureKind kindOf(SQLException failure);

  /** Returns the statements that create the table, each ending in a semicolon. */
  abstract String ddl();

  /**
   * Returns whether the upsert can rely on the primary key. Without it, two acquires could both
   * win. Throws if the table is missing.
   */
  abstract boolean hasPrimaryKey(Handle handle) throws SQLException;

  /** Applies the rows in their order and commits. Returns the live entries of their keys. */
  abstract Map<String, Entry> upsert(Handle handle, List<UpsertRow> rows) throws SQLException;

  /** Deletes the first expired rows from an expiry on, and returns the expiries that it found. */
  Collection<Long> purge(Handle handle, long from) throws SQLException {
    Map<String, Long> expired =
        handle
            .createQuery(sql("SELECT entry_key, expires_at " + firstExpired("?")))
            .bind(0, from)
            .map((row, context) -> Map.entry(row.getString(1), row.getLong(2)))
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    if (!expired.isEmpty()) {
      // The sum rules out the expiry index, so rows are locked in key order, as batches lock them.
      String delete =
          "DELETE FROM {table} WHERE entry_key IN (%s) AND expires_at + 0 < {now}"
              .formatted(repeat("?", expired.size()));
      bind(handle.createUpdate(sql(delete)), expired.keySet().toArray()).execute();
    }
    return expired.values();
  }

  final String sql(String template) {
    return template
        .replace("{table}", table.qualified())
        .replace("{index}", table.index())
        .replace("{now}", now);
  }

  final String firstExpired(String from) {
    return "FROM {table} WHERE expires_at >= %s AND expires_at < {now} ORDER BY expires_at %s"
        .formatted(from, firstRows(PURGE_STEP));
  }

  String firstRows(int count) {
    return "LIMIT " + count;
  }

  /**
   * Returns what happens to an existing row.
   *
   * @param applies the condition under which the proposal takes its place
   * @param acquiredUntil the expiry of a proposal that is an acquire
   */
  static String assignments(String applies, String acquiredUntil) {
    return """
    token = CASE WHEN %1$s THEN p.token ELSE e.token END,
    payload = CASE WHEN %1$s THEN p.payload ELSE e.payload END,
    expires_at = CASE
      WHEN %1$s THEN CASE
        WHEN p.expires_at > 0 THEN %2$s
        WHEN p.expires_at < 0 THEN {now} - p.expires_at
        ELSE -{now} END
      WHEN e.expires_at < {now} THEN -{now}
      ELSE e.expires_at END
    """
        .formatted(applies, acquiredUntil);
  }

  static Map<String, Entry> liveEntries(Supplier<ResultSet> result, StatementContext context)
      throws SQLException {
    try (context) {
      return liveIn(result.get());
    }
  }

  /** Reads rows of {@link #COLUMNS} that an upsert has just left. */
  static Map<String, Entry> liveIn(ResultSet row) throws SQLException {
    Map<String, Entry> live = new HashMap<>();
    while (row.next()) {
      if (row.getLong(4) > 0) {
        live.put(row.getString(1), new Entry(row.getString(2), row.getBytes(3)));
      }
    }
    return live;
  }

  /** Binds five arrays: the {@link #COLUMNS}, and the expected tokens. */
  static <S extends SqlStatement<S>> S bindArrays(S statement, List<UpsertRow> rows) {
    int count = rows.size();
    String[] keys = new String[count];
    String[] tokens = new String[count];
    byte[][] payloads = new byte[count][];
    Long[] expiries = new Long[count];
    String[] expected = new String[count];
    for (int i = 0; i < count; i++) {
      UpsertRow row = rows.get(i);
      keys[i] = row.key();
      tokens[i] = row.entry().token();
      payloads[i] = row.entry().value();
      expiries[i] = row.expiry();
      expected[i] = row.expected();
    }
    return bind(statement, keys, tokens, payloads, expiries, expected);
  }

  /** Binds values that the driver knows, which spares Jdbi its search for an argument factory. */
  static <S extends SqlStatement<S>> S bind(S statement, Object... values) {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      statement.bind(i, (position, prepared, context) -> prepared.setObject(position, value));
    }
    return statement;
  }

  static String repeat(String item, int count) {
    return String.join(",", Collections.nCopies(count, item));
  }
}
