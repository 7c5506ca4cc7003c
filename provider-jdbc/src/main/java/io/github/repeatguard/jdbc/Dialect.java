package io.github.repeatguard.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.result.ResultBearing;
import org.jdbi.v3.core.statement.SqlStatement;
import org.jspecify.annotations.Nullable;

/**
 * One database: its errors, and its SQL for one table. A subclass also has its {@link UrlRules}.
 *
 * <p>On the provider's own connections, every write is an {@link UpsertRow} to one upsert, which
 * locks the key's row and then decides. A release, and any command that meets an expired row, marks
 * the row as free: it sets the expiry to minus the time. So a slow renewal that read the clock in
 * time cannot revive an entry that another call has seen as expired, and after the upsert a row is
 * live just if its expiry is positive.
 *
 * <p>No write waits long for a locked row. It fails as {@link FailureKind#LOCKED} and changes
 * nothing, and a caller's transaction goes on unharmed.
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

  /** Runs {@link #readWithUncommitted} on a connection of the provider's own. */
  interface Outside {
    /** Returns null if no connection was to be had quickly. */
    @Nullable Map<String, Row> read(List<String> keys);
  }

  final TableName table;
  private final String script;
  private final String now;

  Dialect(TableName table, String script, String now) {
    this.table = table;
    this.script = script;
    this.now = now;
  }

  /** {@code fromUrl} says whether connections were opened with the {@link UrlRules}' defaults. */
  static Dialect of(Connection connection, TableName table, boolean fromUrl) throws SQLException {
    String family = familyOf(connection);
    return switch (family) {
      case "H2" -> H2Dialect.of(connection, table, fromUrl);
      case "PostgreSQL" -> PostgresDialect.of(connection, table);
      case "MySQL" -> InnoDbDialect.of(connection, table);
      default -> throw unsupported(family);
    };
  }

  /** MariaDB counts as MySQL, since either driver can talk to either server. */
  static String familyOf(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductName().replace("MariaDB", "MySQL");
  }

  static StoreException unsupported(String product) {
    return new StoreException(
        product
            + " is not supported, since RepeatGuard has not been tested on it. Use PostgreSQL 11,"
            + " MariaDB 10.5, MySQL 8.0.19 or H2 2, or a later version.");
  }

  abstract FailureKind kindOf(SQLException failure);

  /** For a statement that locks no row: if it met a lock, there is nothing to do but try again. */
  final SQLException asTableLock(SQLException failure) {
    return kindOf(failure) == FailureKind.LOCKED
        ? new SQLException("The table is locked", "40001", failure)
        : failure;
  }

  // The table.

  /** Returns the statements that create the table, each ending in a semicolon. */
  final String ddl() {
    try (InputStream file = requireNonNull(Dialect.class.getResourceAsStream(script), script)) {
      return sql(
          new String(file.readAllBytes(), UTF_8)
              .replace(TableName.DEFAULT.index(), "{index}")
              .replace(TableName.DEFAULT.table(), "{table}"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void create(Connection connection) throws SQLException {
    execute(connection, ddl());
  }

  /**
   * Returns whether the upsert can rely on the primary key. Without it, two acquires could both
   * win. Throws if the table is missing.
   */
  abstract boolean hasPrimaryKey(Handle handle) throws SQLException;

  /** Throws if the database would lose entries when its process dies, and that cannot be cured. */
  void requireDurable(Connection connection) throws SQLException {}

  /** Returns the quoted name of the schema in which this connection finds the table. */
  abstract String schema(Handle handle) throws SQLException;

  /** Returns a text that is equal for two connections just if they lead to one database. */
  abstract String identity(Connection connection) throws SQLException;

  // On the provider's own connections, in auto-commit.

  /** Runs a statement that the server ends by itself before this client gives up on it. */
  abstract void execute(Connection connection, String sql) throws SQLException;

  /** Runs one statement at an isolation level, and leaves the session at its own. */
  abstract <T> T at(Connection connection, int isolation, Sql.Call<T> statement)
      throws SQLException;

  /**
   * Applies the rows in their order and commits. Returns the rows of their keys.
   *
   * @param again whether an earlier try met a lock
   */
  abstract Map<String, Row> upsert(Handle handle, List<UpsertRow> rows, boolean again)
      throws SQLException;

  /** Returns the committed rows of the keys, and takes no lock. */
  abstract Map<String, Row> read(Connection connection, List<String> keys) throws SQLException;

  /**
   * Like {@link #read}, and also tells which keys an open transaction has written.
   *
   * @param forAcquires whether a row that is being deleted may be left out, as an insert will tell
   */
  abstract Map<String, Row> readWithUncommitted(
      Connection connection, List<String> keys, boolean forAcquires) throws SQLException;

  /** Deletes the first expired rows from an expiry on, but none that is locked. */
  abstract Purge.Step purge(Handle handle, long from) throws SQLException;

  // In a caller's transaction. No statement there changes a live entry of somebody else.

  /** Throws {@link IllegalArgumentException} if the server cannot keep a transaction unharmed. */
  void requireJoinable(Connection db) throws SQLException {}

  /** Returns how many new keys in a row turn {@link ReadFirst} off. */
  long newKeysToReadFirst() {
    return 0;
  }

  /**
   * Inserts those of the acquires whose keys have no row. Returns the rows that it came to know,
   * with at least the ones that it wrote.
   *
   * @param again whether an earlier try left these keys undecided
   */
  abstract Map<String, Row> insert(Connection db, List<UpsertRow> rows, boolean again)
      throws SQLException;

  /** Like {@link #insert}, for keys whose rows were seen to be free or expired. */
  abstract Map<String, Row> takeOver(Connection db, List<UpsertRow> rows) throws SQLException;

  /** Applies replaces and releases of the transaction's entries. Returns the rows of their keys. */
  abstract Map<String, Row> overwrite(Connection db, List<UpsertRow> rows) throws SQLException;

  /** Returns the transaction's own rows, and for other keys the latest that can be learnt. */
  abstract Map<String, Row> latest(Connection db, List<String> keys, Outside outside)
      throws SQLException;

  // What the dialects share.

  final String sql(String template) {
    return template
        .replace("{table}", table.qualified())
        .replace("{index}", table.index())
        .replace("{now}", now);
  }

  /**
   * Returns what happens to an existing row.
   *
   * @param applies the condition under which the proposed row takes its place
   * @param acquiredUntil the expiry of a proposed row that is an acquire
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

  /** Returns the rows as they stand once all have been written. */
  static Map<String, Row> written(List<UpsertRow> rows) {
    Map<String, Row> written = new HashMap<>();
    rows.forEach(
        row -> written.put(row.key(), row.ttl() > 0 ? Row.written(row.entry()) : Row.ABSENT));
    return written;
  }

  static Map<String, Row> rowsOf(ResultBearing statement) {
    return statement.scanResultSet(
        (result, context) -> {
          try (context) {
            return Row.from(result.get());
          }
        });
  }

  /** Binds values that the driver knows, which spares Jdbi its search for an argument factory. */
  static <S extends SqlStatement<S>> S bind(S statement, Object... values) {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      statement.bind(i, (position, prepared, context) -> prepared.setObject(position, value));
    }
    return statement;
  }
}
