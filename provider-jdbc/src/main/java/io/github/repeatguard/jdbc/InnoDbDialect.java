package io.github.repeatguard.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * What MySQL and MariaDB share. The mark of a caller's transaction is its connection's id, in
 * {@code expected}.
 *
 * <p>That transaction never reads the table without a lock, which would start its snapshot early or
 * answer from an old one. And it locks no key that may be absent, which would lock its neighbours.
 *
 * <p>With no binary log, InnoDB shows a commit before it has written it to disk. A duplicate could
 * then be told of work that a crash undoes. So whoever meets the row of a caller's transaction
 * inserts an expired row of its own: writing that to disk writes every earlier commit too.
 */
abstract class InnoDbDialect extends DirtyReadDialect {
  private static final int LOCK_WAIT_TIMEOUT = 1205;

  private static final String OWN_MARK = "CONCAT('tx-',CONNECTION_ID())";

  private final String into = sql("INTO {table} (" + COLUMNS + ", expected) VALUES ");
  private final String acquireRow = sql("(?,?,?,{now}+?,?)");
  private final String markedRow = sql("(?,?,?,?*{now}+?," + OWN_MARK + ")");
  private final String insertOne = "INSERT IGNORE " + into + markedRow;
  private final String insertExpired =
      sql("INSERT " + into + "(CONCAT('-',UUID()),'-','-',{now},NULL)");
  private final String overwriteOne =
      sql(
          "UPDATE {table} SET expires_at = ?*{now}+?, token = ?, payload = ?"
              + " WHERE entry_key = ? AND token = ?");

  /** Whether the server rolls a whole transaction back when a wait for a lock times out. */
  final boolean rollsBackOnTimeout;

  private final boolean hasBinaryLog;

  InnoDbDialect(TableName table, boolean rollsBackOnTimeout, boolean hasBinaryLog) {
    super(
        table,
        "schema-mysql.sql",
        // UNIX_TIMESTAMP(NOW(3)) would be an hour off when daylight saving ends.
        "FLOOR(@@timestamp*1000)",
        "IF(expected LIKE 'tx-%', expected, NULL)");
    this.rollsBackOnTimeout = rollsBackOnTimeout;
    this.hasBinaryLog = hasBinaryLog;
  }

  static Dialect of(Connection connection, TableName table) throws SQLException {
    boolean rollsBack = Sql.text(connection, "SELECT @@innodb_rollback_on_timeout + 0").equals("1");
    boolean logs = Sql.text(connection, "SELECT @@log_bin + 0").equals("1");
    return Sql.text(connection, "SELECT VERSION()").contains("MariaDB")
        ? new MariaDbDialect(table, rollsBack, logs)
        : new MySqlDialect(table, rollsBack, logs);
  }

  static void addDefaults(Map<String, String> options, String certificate, String verified) {
    options.putIfAbsent("connectTimeout", "" + Deadline.FOR_CONNECTION.toMillis());
    options.putIfAbsent("socketTimeout", "" + Deadline.FOR_READ.toMillis());
    UrlRules.verifyIfGiven(options, certificate, "sslMode", verified);
  }

  /** Returns how the server is named to {@link #identity}. */
  abstract String serverId();

  /** Returns an upsert's clause for an existing row, in which {@code p} is the proposed row. */
  abstract String onDuplicateKey(String assignments);

  /** Runs a write in a caller's transaction that does not wait long for a lock. */
  abstract int write(Connection db, String sql, Object... values) throws SQLException;

  @Override
  final FailureKind kindOf(SQLException failure) {
    return switch (failure.getErrorCode()) {
      // The row changed after the snapshot.
      case 1020 -> FailureKind.CONFLICT;
      // The second is MySQL's NOWAIT.
      case LOCK_WAIT_TIMEOUT, 3572 -> FailureKind.LOCKED;
      // The server's read_only; the transaction's; InnoDB's, as on a demoted Aurora writer.
      case 1290, 1792, 1836, 1874 -> FailureKind.READ_ONLY;
      // Killed.
      case 1927 -> FailureKind.CONNECTION;
      // MySQL's violated check.
      case 3819 -> FailureKind.ROW;
      default -> FailureKind.standard(failure);
    };
  }

  @Override
  final boolean hasPrimaryKey(Handle handle) {
    return handle
        .createQuery(sql("SHOW KEYS FROM {table} WHERE Key_name = 'PRIMARY'"))
        .map((key, context) -> key.getString("Column_name"))
        .list()
        .equals(List.of("entry_key"));
  }

  @Override
  final String schema(Handle handle) throws SQLException {
    String named = table.schema();
    String name = named != null ? named : Sql.text(handle.getConnection(), "SELECT DATABASE()");
    return '`' + name.replace("`", "``") + '`';
  }

  /** A table in a schema that is named serves every database on its server. */
  @Override
  final String identity(Connection connection) throws SQLException {
    String database = table.schema() == null ? ", DATABASE()" : "";
    return Sql.text(connection, "SELECT CONCAT_WS(' ', " + serverId() + database + ")");
  }

  /** The level holds for the next transaction alone, which a rollback uses up if none began. */
  @Override
  final <T> T at(Connection connection, int isolation, Sql.Call<T> statement) throws SQLException {
    boolean dirty = isolation == Connection.TRANSACTION_READ_UNCOMMITTED;
    Sql.execute(
        connection,
        "SET TRANSACTION ISOLATION LEVEL READ " + (dirty ? "UNCOMMITTED" : "COMMITTED"));
    return Sql.undoOnFailure(statement, () -> Sql.execute(connection, "ROLLBACK"));
  }

  /**
   * A write that meets a row leaves locks for as long as a caller's transaction lasts: on the row,
   * which stops its holder, or after a rollback to a savepoint on the row's neighbours.
   */
  @Override
  long newKeysToReadFirst() {
    return 256;
  }

  @Override
  final void makeDurable(Connection connection, Map<String, Row> committed) throws SQLException {
    if (committed.values().stream().anyMatch(this::mayBeUnwritten)) {
      execute(connection, insertExpired);
    }
  }

  /** Returns the keys at which a write met a row that {@link #makeDurable} has yet to see. */
  private List<String> lostToUnwritten(List<UpsertRow> offered, Map<String, Row> met) {
    List<String> keys = new ArrayList<>();
    for (UpsertRow offer : offered) {
      Row row = met.getOrDefault(offer.key(), Row.ABSENT);
      if (mayBeUnwritten(row) && !row.hasToken(offer.entry().token())) {
        keys.add(offer.key());
      }
    }
    return keys;
  }

  private boolean mayBeUnwritten(Row row) {
    return !hasBinaryLog && row.live() && !row.mark().isEmpty();
  }

  /** An upsert would lock an existing row against the other duplicates too. */
  @Override
  final Map<String, Row> insert(Connection db, List<UpsertRow> rows, boolean again)
      throws SQLException {
    String insert =
        rows.size() == 1 ? insertOne : "INSERT IGNORE " + into + Sql.repeat(markedRow, rows.size());
    if (write(db, insert, markedValues(rows)) == rows.size()) {
      return written(rows);
    }
    Map<String, Row> met = readLocked(db, rows);
    if (met.size() < rows.size()) {
      throw new SQLException(sql("The table {table} did not keep a row. Check its definition."));
    }
    String own = ownMark(db, met);
    for (UpsertRow offered : rows) {
      Row row = requireNonNull(met.get(offered.key()));
      if (row.hasToken(offered.entry().token()) && row.mark().equals(own)) {
        met.put(offered.key(), row.asOwn());
      } else if (row.isExpired() && row.mark().equals(own)) {
        // This transaction wrote it, or an earlier one on the same connection.
        met.remove(offered.key());
      }
    }
    List<String> unwritten = lostToUnwritten(rows, met);
    if (!again) {
      // The next round reads these on a connection of the provider.
      unwritten.forEach(met::remove);
    } else if (!unwritten.isEmpty()) {
      // There may be no such connection, and then the caller's commit has to write the log.
      write(db, insertExpired);
    }
    return met;
  }

  @Override
  final Map<String, Row> takeOver(Connection db, List<UpsertRow> rows) throws SQLException {
    put(db, rows, "e.expires_at < {now}");
    Map<String, Row> after = readLocked(db, rows);
    for (UpsertRow offered : rows) {
      after.computeIfPresent(
          offered.key(), (key, row) -> row.hasToken(offered.entry().token()) ? row.asOwn() : row);
    }
    lostToUnwritten(rows, after).forEach(after::remove);
    return after;
  }

  @Override
  final Map<String, Row> overwrite(Connection db, List<UpsertRow> rows) throws SQLException {
    UpsertRow first = rows.get(0);
    if (rows.size() == 1
        && Sql.update(
                db,
                overwriteOne,
                sign(first),
                first.ttl(),
                first.entry().token(),
                first.entry().value(),
                first.key(),
                first.expected())
            == 1) {
      return written(rows);
    }
    Map<String, Row> present = readLocked(db, rows);
    List<UpsertRow> applicable =
        rows.stream()
            .filter(
                row ->
                    present
                        .getOrDefault(row.key(), Row.ABSENT)
                        .hasToken(requireNonNull(row.expected())))
            .toList();
    if (!applicable.isEmpty()) {
      put(db, applicable, "TRUE");
    }
    return written(applicable);
  }

  @Override
  final Map<String, Row> latest(Connection db, List<String> keys, Outside outside)
      throws SQLException {
    Map<String, Row> rows = outside.read(keys);
    if (rows == null) {
      return unconfirmed(keys, Map.of());
    }
    String own = ownMark(db, rows);
    rows.replaceAll(
        (key, row) -> row.isUncommitted() && row.mark().equals(own) ? row.asOwn() : row);
    return rows;
  }

  /** Returns the start of the upsert for the provider's own connections. */
  final String upsertOf(List<UpsertRow> rows) {
    StringJoiner values = new StringJoiner(",", "INSERT " + into, "");
    rows.forEach(row -> values.add(row.expected() == null ? acquireRow : "(?,?,?,?,?)"));
    return values.toString();
  }

  /**
   * Returns the end of that upsert. Each assignment sees the ones before it, so the first notes the
   * decision in {@code expected}, and the last clears it.
   */
  final String upsertEnding() {
    return onDuplicateKey(
        "expected = IF(%s, 'y', NULL), %s, expected = NULL"
            .formatted(APPLIES, assignments("e.expected IS NOT NULL", "p.expires_at")));
  }

  /** {@code proposed} says how to write the column {@code $1} of the proposed row. */
  final String resolve(String assignments, String proposed) {
    return " ON DUPLICATE KEY UPDATE "
        + sql(assignments.replaceAll("\\bp\\.(\\w+)", proposed).replaceAll("\\be\\.", "{table}."));
  }

  /** Reports a statement that ran out of a short time limit as one that met a lock. */
  static SQLException lockWaitTimeout(SQLException cause) {
    return new SQLException("Lock wait timeout exceeded", "HY000", LOCK_WAIT_TIMEOUT, cause);
  }

  static PreparedStatement bindRows(PreparedStatement statement, List<UpsertRow> rows)
      throws SQLException {
    int next = 0;
    for (UpsertRow row : rows) {
      statement.setString(++next, row.key());
      statement.setString(++next, row.entry().token());
      statement.setBytes(++next, row.entry().value());

      statement.setLong(++next, row.expiry());
      statement.setString(++next, row.expected());
    }
    return statement;
  }

  /** The expiry is assigned last, so every assignment sees the old one, in any SQL mode. */
  private void put(Connection db, List<UpsertRow> rows, String condition) throws SQLException {
    String assignments =
        Stream.of("token", "payload", "expected", "expires_at")
            .map(column -> "%1$s = IF(%2$s, p.%1$s, e.%1$s)".formatted(column, condition))
            .collect(Collectors.joining(", "));
    String upsert =
        "INSERT " + into + Sql.repeat(markedRow, rows.size()) + onDuplicateKey(assignments);
    write(db, upsert, markedValues(rows));
  }

  /** Reads rows that this transaction has locked. A scan would lock every other row too. */
  private Map<String, Row> readLocked(Connection db, List<UpsertRow> rows) throws SQLException {
    List<String> keys = UpsertRow.keys(rows);
    String query = select + "FORCE INDEX (PRIMARY) " + whereKeyIn(keys) + " LOCK IN SHARE MODE";
    try (PreparedStatement statement = db.prepareStatement(query)) {
      return Row.from(Sql.bind(statement, keys.toArray()));
    }
  }

  /** Spares the round trip, and returns no real mark, unless a marked row is not live. */
  private static String ownMark(Connection db, Map<String, Row> rows) throws SQLException {
    boolean matters = rows.values().stream().anyMatch(row -> !row.live() && !row.mark().isEmpty());
    return matters ? Sql.text(db, "SELECT " + OWN_MARK) : "-";
  }

  private static Object[] markedValues(List<UpsertRow> rows) {
    Object[] values = new Object[rows.size() * 5];
    int next = 0;
    for (UpsertRow row : rows) {
      values[next++] = row.key();
      values[next++] = row.entry().token();
      values[next++] = row.entry().value();
      values[next++] = sign(row);
      values[next++] = row.ttl();
    }
    return values;
  }

  /** The expiry of a released row is minus the time. */
  private static long sign(UpsertRow row) {
    return row.ttl() == 0 ? -1 : 1;
  }
}
