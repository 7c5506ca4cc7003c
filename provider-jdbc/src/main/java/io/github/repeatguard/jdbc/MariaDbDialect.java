package io.github.repeatguard.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** MariaDB, whose upsert can return its rows, and where a statement can have its own settings. */
final class MariaDbDialect extends InnoDbDialect {
  static final UrlRules URL =
      new UrlRules(
          "org.mariadb.jdbc:mariadb-java-client",
          (url, value) -> value,
          options -> addDefaults(options, "serverSslCert", "verify-full"));

  private static final int STATEMENT_TIMEOUT = 1969;
  private static final String NO_WAIT = "innodb_lock_wait_timeout=0";

  private final String ending = upsertEnding() + " RETURNING " + COLUMNS;

  MariaDbDialect(TableName table, boolean rollsBackOnTimeout, boolean hasBinaryLog) {
    super(table, rollsBackOnTimeout, hasBinaryLog);
  }

  /** The upper bits of {@code UUID_SHORT} are the server's id and the time of its start. */
  @Override
  String serverId() {
    return "@@hostname, @@port, @@datadir, UUID_SHORT() >> 24";
  }

  @Override
  String onDuplicateKey(String assignments) {
    return resolve(assignments, "VALUES($1)");
  }

  @Override
  PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    return connection.prepareStatement(with(timeLimit(connection), sql));
  }

  @Override
  Map<String, Row> upsert(Handle handle, List<UpsertRow> rows, boolean again) throws SQLException {
    Connection connection = handle.getConnection();
    // A first try outwaits another batch of the provider, which spares the log an error.
    String limits = again ? NO_WAIT + "," + timeLimit(connection) : briefly(50 + rows.size() / 2);
    // The modes ORACLE and SIMULTANEOUS_ASSIGNMENT would hide each assignment from the next.
    String upsert = with("sql_mode='STRICT_ALL_TABLES'," + limits, upsertOf(rows) + ending);
    try (PreparedStatement statement = connection.prepareStatement(upsert)) {
      return Row.from(bindRows(statement, rows));
    } catch (SQLException e) {
      throw again ? e : asLocked(e);
    }
  }

  @Override
  int delete(Connection connection, List<String> keys) throws SQLException {
    return Sql.update(
        connection,
        with(NO_WAIT + "," + timeLimit(connection), deleteExpired(keys)),
        keys.toArray());
  }

  @Override
  int write(Connection db, String sql, Object... values) throws SQLException {
    if (!rollsBackOnTimeout) {
      return Sql.update(db, with(NO_WAIT, sql), values);
    }
    try {
      // A statement that runs out of time is rolled back alone.
      String limits = "innodb_lock_wait_timeout=3600," + briefly(100 + values.length / 5);
      return Sql.update(db, with(limits, sql), values);
    } catch (SQLException e) {
      throw asLocked(e);
    }
  }

  private static String with(String settings, String sql) {
    return "SET STATEMENT " + settings + " FOR " + sql;
  }

  private static String timeLimit(Connection connection) throws SQLException {
    return "max_statement_time=" + Deadline.secondsForStatement(connection);
  }

  private static String briefly(int millis) {
    return "max_statement_time=" + millis / 1000.0;
  }

  private static SQLException asLocked(SQLException failure) {
    return failure.getErrorCode() == STATEMENT_TIMEOUT ? lockWaitTimeout(failure) : failure;
  }
}
