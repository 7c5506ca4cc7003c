package io.github.repeatguard.jdbc;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_READ_UNCOMMITTED;

import io.github.repeatguard.internal.text.TypedUrl;
import io.github.repeatguard.spi.StoreException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdbi.v3.core.Handle;

/**
 * H2. Its {@code MERGE} sees the whole proposed row, so the table has no column {@code expected}.
 * The mark of a caller's transaction is an odd expiry.
 */
final class H2Dialect extends DirtyReadDialect {
  /** How long the provider's statements wait for a lock. That outwaits another batch. */
  private static final int LOCK_MILLIS = 10;

  private static final String LOCK_TIMEOUT = "HYT00";
  private static final int DDL_LOCK_MILLIS = 2000;

  static final UrlRules URL =
      new UrlRules(
          "com.h2database:h2",
          (url, value) -> value.replaceAll("\\\\(.)", "$1"),
          options -> {
            options.putIfAbsent("NETWORK_TIMEOUT", "" + Deadline.FOR_READ.toMillis());
            options.put("LOCK_TIMEOUT", "" + LOCK_MILLIS);
          });

  private static final Pattern MODE = Pattern.compile("(?i)(mem|file|tcp|ssl):");
  private static final String[] RETURNED = COLUMNS.split(", ", -1);

  private static final String BATCH =
      """
      TABLE(entry_key VARCHAR = ?, token VARCHAR = ?, payload VARBINARY = ?,
        expires_at BIGINT = ?, expected VARCHAR = ?) p""";

  /** {@code CURRENT_TIMESTAMP} stands still during a transaction. */
  private static final String STATEMENT_START =
      """
      SELECT CAST(EXTRACT(EPOCH FROM EXECUTING_STATEMENT_START) * 1000 AS BIGINT)
      FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = SESSION_ID()""";

  private final String merge =
      sql(
          """
          MERGE INTO {table} e USING %s ON e.entry_key = p.entry_key
          WHEN MATCHED THEN UPDATE SET %s
          WHEN NOT MATCHED AND p.expected IS NULL THEN INSERT (%s)
            VALUES (p.entry_key, p.token, p.payload, {now} + p.expires_at)
          """
              .formatted(BATCH, assignments(APPLIES, "{now} + p.expires_at"), COLUMNS));

  private final String insert =
      sql("INSERT INTO {table} (%1$s) SELECT %1$s FROM %2$s".formatted(COLUMNS, BATCH));

  private final String update =
      sql(
          "UPDATE {table} SET token = ?, payload = ?, expires_at = ? WHERE entry_key = ? AND token = COALESCE(?, token)");

  private final boolean lockTimeoutIsSet;

  H2Dialect(TableName table, boolean lockTimeoutIsSet) {
    super(
        table,
        "schema-h2.sql",
        "(CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 500 AS BIGINT) * 2)",
        "NULLIF(MOD(expires_at, 2), 0)");
    this.lockTimeoutIsSet = lockTimeoutIsSet;
  }

  static Dialect of(Connection connection, TableName table, boolean fromUrl) throws SQLException {
    if (connection.getMetaData().getDatabaseMajorVersion() < 2) {
      throw unsupported("H2 1.x");
    }
    return new H2Dialect(table, fromUrl);
  }

  static boolean isEmbedded(String url) {
    return url.matches("(?s)jdbc:h2:(?!tcp:|ssl:).*");
  }

  /** A delay in the URL comes back with every new connection. */
  static void requireNoWriteDelay(JdbcUrl url) {
    if (!url.option("WRITE_DELAY").orElse("0").equals("0") && !url.address().contains("mem:")) {
      throw url.invalid(lossAdvice("this URL asks for that. Write WRITE_DELAY=0"));
    }
  }

  private static String lossAdvice(String cure) {
    return "H2 writes commits to disk with a delay, so requests could run again after a crash, and "
        + cure
        + ". If you only guard against double clicks, add ;accept-loss=true to the store's URL, or set repeatguard.accept-loss=true.";
  }

  /** Checks what stands between {@code jdbc:h2:} and the options, and returns its clean form. */
  static String place(TypedUrl url, String typed) {
    Matcher mode = MODE.matcher(typed);
    String place =
        mode.lookingAt()
            ? mode.group().toLowerCase(Locale.ROOT) + typed.substring(mode.end())
            : typed;
    if (place.matches("(.*/)?mem:|\\.?")) {
      throw url.invalid(
          "without a name, each connection gets a database of its own. Write jdbc:h2:mem:name");
    }
    if (place.contains("?")) {
      throw url.invalid("H2's options follow a semicolon, as in ;USER=sa");
    }
    return place.replaceAll("/+$", "");
  }

  @Override
  FailureKind kindOf(SQLException failure) {
    return switch (String.valueOf(failure.getSQLState())) {
      // Two merges inserted one key; a concurrent update; a row deleted meanwhile.
      case "23505", "90131", "90112" -> FailureKind.CONFLICT;
      case LOCK_TIMEOUT -> FailureKind.LOCKED;
      case "90097" -> FailureKind.READ_ONLY;
      // The connection or the database is closed.
      case "90007", "90098", "90121" -> FailureKind.CONNECTION;
      // No such schema; no right to the table.
      case "90079", "90096" -> FailureKind.TABLE;
      default -> FailureKind.standard(failure);
    };
  }

  @Override
  void create(Connection connection) throws SQLException {
    waitingAtMost(DDL_LOCK_MILLIS, connection, () -> Sql.update(connection, ddl()));
  }

  /** Some compatibility modes have no LIMIT. */
  @Override
  String firstRows(int count) {
    return "FETCH FIRST " + count + " ROWS ONLY";
  }

  @Override
  boolean hasPrimaryKey(Handle handle) throws SQLException {
    return describe(
        handle,
        column -> {
          DatabaseMetaData database = handle.getConnection().getMetaData();
          try (ResultSet key =
              database.getPrimaryKeys(null, column.getSchemaName(1), column.getTableName(1))) {
            return key.next()
                && key.getString("COLUMN_NAME").equals(column.getColumnName(1))
                && !key.next();
          }
        });
  }

  @Override
  String schema(Handle handle) {
    return describe(handle, column -> '"' + column.getSchemaName(1).replace("\"", "\"\"") + '"');
  }

  @Override
  void requireDurable(Connection connection) throws SQLException {
    String delayed =
        "SELECT SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'WRITE_DELAY'"
            + " AND SETTING_VALUE <> '0' AND DATABASE_PATH() IS NOT NULL";
    try {
      if (!Sql.text(connection, delayed).isEmpty()) {
        waitingAtMost(
            DDL_LOCK_MILLIS, connection, () -> Sql.update(connection, "SET WRITE_DELAY 0"));
      }
    } catch (SQLException e) {
      if (!"90040".equals(e.getSQLState())) {
        throw e;
      }
      throw new StoreException(
          lossAdvice("only its administrator may change that. Run SET WRITE_DELAY 0"));
    }
  }

  @Override
  String identity(Connection connection) throws SQLException {
    String url = connection.getMetaData().getURL();
    // In memory, only the URL tells databases apart whose names differ by case or by folder.
    return url.startsWith("jdbc:h2:mem:")
        ? url
        : Sql.text(
            connection,
            "SELECT CONCAT(SERVER, ' ', COALESCE(DATABASE_PATH(), DATABASE())) FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = SESSION_ID()");
  }

  /** The lock time-out is limit enough. */
  @Override
  PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    return connection.prepareStatement(sql);
  }

  /** H2 has no level for one transaction, and no pooler that could share the session meanwhile. */
  @Override
  <T> T at(Connection connection, int isolation, Sql.Call<T> statement) throws SQLException {
    int before = connection.getTransactionIsolation();
    if (before == isolation) {
      return statement.run();
    }
    connection.setTransactionIsolation(isolation);
    return Sql.thenUndo(statement, () -> connection.setTransactionIsolation(before));
  }

  /** Takes the rows as generated keys: as an update, a merge that fails is rolled back whole. */
  @Override
  Map<String, Row> upsert(Handle handle, List<UpsertRow> rows, boolean again) throws SQLException {
    return impatiently(
        handle.getConnection(),
        () ->
            rowsOf(
                bind(handle.createUpdate(merge), UpsertRow.asArrays(rows))
                    .executeAndReturnGeneratedKeys(RETURNED)));
  }

  @Override
  int delete(Connection connection, List<String> keys) throws SQLException {
    List<String> unlocked =
        canSkipLocked(connection)
            ? selectKeys(connection, lockUnlocked(whereKeyIn(keys)), keys)
            : keys;
    return unlocked.isEmpty()
        ? 0
        : impatiently(
            connection, () -> Sql.update(connection, deleteExpired(unlocked), unlocked.toArray()));
  }

  @Override
  void requireJoinable(Connection db) throws SQLException {
    if (!canSkipLocked(db)) {
      throw new IllegalArgumentException("Joining a transaction needs H2 2.2 or later.");
    }
  }

  /**
   * Once a statement of a transaction has been rolled back, H2 ignores the lock time-out of whoever
   * meets that transaction's rows. So no write may go to a row unread.
   */
  @Override
  long newKeysToReadFirst() {
    return Long.MAX_VALUE;
  }

  @Override
  Map<String, Row> insert(Connection db, List<UpsertRow> rows, boolean again) throws SQLException {
    long now = now(db);
    List<UpsertRow> dated =
        rows.stream()
            .map(row -> new UpsertRow(row.key(), null, row.entry(), markedExpiry(row, now)))
            .toList();
    try {
      waitingAtMost(1, db, () -> Sql.update(db, insert, UpsertRow.asArrays(dated)));
      return written(rows);
    } catch (SQLException e) {
      if (!"23505".equals(e.getSQLState())) {
        throw e;
      } else if (again && db.getTransactionIsolation() > TRANSACTION_READ_COMMITTED) {
        // The keys were just seen to be absent. A purged row is still in the snapshot.
        throw serializationFailure();
      }
      return Map.of();
    }
  }

  @Override
  Map<String, Row> takeOver(Connection db, List<UpsertRow> rows) throws SQLException {
    List<String> keys = UpsertRow.keys(rows);
    long now = now(db);
    String free = whereKeyIn(keys) + " AND expires_at + 0 < " + now;
    Set<String> locked = Set.copyOf(selectKeys(db, lockUnlocked(free), keys));
    if (!locked.isEmpty()) {
      return updateEach(db, rows.stream().filter(row -> locked.contains(row.key())).toList(), now);
    } else if (db.getTransactionIsolation() > TRANSACTION_READ_COMMITTED
        && selectKeys(db, sql("SELECT entry_key FROM {table} ") + free, keys).isEmpty()) {
      throw serializationFailure();
    }
    throw new SQLException("The rows are locked", LOCK_TIMEOUT);
  }

  @Override
  Map<String, Row> overwrite(Connection db, List<UpsertRow> rows) throws SQLException {
    return updateEach(db, rows, now(db));
  }

  @Override
  Map<String, Row> latest(Connection db, List<String> keys, Outside outside) throws SQLException {
    int isolation = db.getTransactionIsolation();
    Map<String, Row> visible = new HashMap<>();
    if (isolation != TRANSACTION_READ_UNCOMMITTED) {
      String query = select.replace(sql("{now}"), "(" + STATEMENT_START + ")") + whereKeyIn(keys);
      try (PreparedStatement statement = db.prepareStatement(query)) {
        visible.putAll(Row.from(Sql.bind(statement, keys.toArray())));
      }
    }
    if (isolation == TRANSACTION_READ_COMMITTED
        && keys.stream().allMatch(key -> visible.getOrDefault(key, Row.ABSENT).live())) {
      return visible;
    }
    Map<String, Row> rows = outside.read(keys);
    if (rows == null) {
      // An expired row with a mark may be this transaction's own.
      visible.values().removeIf(row -> row.isExpired() && !row.mark().isEmpty());
      return unconfirmed(keys, visible);
    }
    rows.replaceAll(
        (key, row) -> row.isUncommitted() && row.isSameAs(visible.get(key)) ? row.asOwn() : row);
    return rows;
  }

  /** Updates rows that this transaction has locked, and returns those that it wrote. */
  private Map<String, Row> updateEach(Connection db, List<UpsertRow> rows, long now)
      throws SQLException {
    List<UpsertRow> updated = new ArrayList<>();
    try (PreparedStatement statement = db.prepareStatement(update)) {
      for (UpsertRow row : rows) {
        Sql.bind(
            statement,
            row.entry().token(),
            row.entry().value(),
            markedExpiry(row, now),
            row.key(),
            row.expected());
        if (statement.executeUpdate() == 1) {
          updated.add(row);
        }
      }
    }
    return written(updated);
  }

  private String lockUnlocked(String where) {
    return sql("SELECT entry_key FROM {table} ") + where + " FOR UPDATE SKIP LOCKED";
  }

  private static List<String> selectKeys(Connection db, String query, List<String> keys)
      throws SQLException {
    List<String> found = new ArrayList<>();
    try (PreparedStatement statement = db.prepareStatement(query);
        ResultSet rows = Sql.bind(statement, keys.toArray()).executeQuery()) {
      while (rows.next()) {
        found.add(rows.getString(1));
      }
    }
    return found;
  }

  private static boolean canSkipLocked(Connection connection) throws SQLException {
    DatabaseMetaData database = connection.getMetaData();
    return database.getDatabaseMajorVersion() > 2 || database.getDatabaseMinorVersion() >= 2;
  }

  private static SQLException serializationFailure() {
    return new SQLTransactionRollbackException(
        "A key's row has changed since this transaction's snapshot", "40001");
  }

  private static long now(Connection db) throws SQLException {
    return Long.parseLong(Sql.text(db, STATEMENT_START));
  }

  private static long markedExpiry(UpsertRow row, long now) {
    return row.ttl() == 0 ? -(now | 1) : (now + row.ttl() + 1) | 1;
  }

  private <T> T impatiently(Connection connection, Sql.Call<T> write) throws SQLException {
    return lockTimeoutIsSet ? write.run() : waitingAtMost(LOCK_MILLIS, connection, write);
  }

  private static <T> T waitingAtMost(int millis, Connection connection, Sql.Call<T> write)
      throws SQLException {
    String before = Sql.text(connection, "CALL LOCK_TIMEOUT()");
    Sql.execute(connection, "SET LOCK_TIMEOUT " + millis);
    return Sql.thenUndo(write, () -> Sql.execute(connection, "SET LOCK_TIMEOUT " + before));
  }

  /** A query resolves the name as the merge will, whatever case this database folds names to. */
  private <T> T describe(Handle handle, Description<T> description) {
    return handle
        .createQuery(sql("SELECT entry_key FROM {table} WHERE FALSE"))
        .scanResultSet(
            (result, context) -> {
              try (context) {
                return description.of(result.get().getMetaData());
              }
            });
  }

  private interface Description<T> {
    T of(ResultSetMetaData keyColumn) throws SQLException;
  }
}
