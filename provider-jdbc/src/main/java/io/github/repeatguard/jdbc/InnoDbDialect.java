package io.github.repeatguard.jdbc;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** What MySQL and MariaDB share. */
abstract class InnoDbDialect extends Dialect {
  private final String insert = sql("INSERT INTO {table} (" + COLUMNS + ", expected) VALUES ");
  private final String row = sql("(?,?,?,IF(?,{now},0)+?,?)");

  InnoDbDialect(TableName table) {
    // UNIX_TIMESTAMP(NOW(3)) would be an hour off when daylight saving ends.
    super(table, "(TIMESTAMPDIFF(MICROSECOND,DATE'1970-01-01',UTC_TIMESTAMP(3)) DIV 1000)");
  }

  static void addDefaults(Map<String, String> options, String certificate, String verified) {
    options.putIfAbsent("connectTimeout", "" + Deadline.FOR_CONNECTION.toMillis());
    options.putIfAbsent("socketTimeout", "" + Deadline.FOR_READ.toMillis());
    // The server would go on waiting for a lock long after this client has given up.
    options.putIfAbsent("sessionVariables", "innodb_lock_wait_timeout=4,lock_wait_timeout=4");
    UrlRules.verifyIfGiven(options, certificate, "sslMode", verified);
  }

  @Override
  final FailureKind kindOf(SQLException failure) {
    return switch (failure.getErrorCode()) {
      // The row changed after the snapshot.
      case 1020 -> FailureKind.CONFLICT;
      // Read-only; killed.
      case 1290, 1927 -> FailureKind.CONNECTION;
      // MySQL's violated check.
      case 3819 -> FailureKind.ROW;
      default -> FailureKind.standard(failure);
    };
  }

  @Override
  final String ddl() {
    return sql(
        """
        CREATE TABLE IF NOT EXISTS {table} (
          entry_key  VARCHAR(128) PRIMARY KEY,
          token      VARCHAR(64) NOT NULL,
          payload    MEDIUMBLOB NOT NULL,
          expires_at BIGINT NOT NULL,
          expected   VARCHAR(64),
          INDEX {index} (expires_at)
        ) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;
        """);
  }

  @Override
  final boolean hasPrimaryKey(Handle handle) {
    return handle
        .createQuery(sql("SHOW KEYS FROM {table} WHERE Key_name = 'PRIMARY'"))
        .map((key, context) -> key.getString("Column_name"))
        .list()
        .equals(List.of("entry_key"));
  }

  /** Goes around Jdbi, whose caches would keep megabytes of text: one for each size of batch. */
  final PreparedStatement insert(Handle handle, int rows, String ending) throws SQLException {
    return handle.getConnection().prepareStatement(insert + repeat(row, rows) + ending);
  }

  /**
   * Returns the clause for an existing row. Each assignment sees the ones before it, so the first
   * notes the decision in {@code expected}, and the last clears it.
   *
   * @param proposed how to write the column {@code $1} of the proposed row
   */
  final String onDuplicateKey(String proposed) {
    String clause =
        " ON DUPLICATE KEY UPDATE expected = IF(%s, 'y', NULL), %s, expected = NULL"
            .formatted(APPLIES, assignments("e.expected IS NOT NULL", "p.expires_at"));
    return sql(clause.replaceAll("\\bp\\.(\\w+)", proposed).replaceAll("\\be\\.", "{table}."));
  }

  static void bindRows(PreparedStatement statement, List<UpsertRow> rows) throws SQLException {
    int next = 0;
    for (UpsertRow row : rows) {
      statement.setString(++next, row.key());
      statement.setString(++next, row.entry().token());
      statement.setBytes(++next, row.entry().value());
      statement.setBoolean(++next, row.expected() == null);
      statement.setLong(++next, row.expiry());
      statement.setString(++next, row.expected());
    }
  }
}
