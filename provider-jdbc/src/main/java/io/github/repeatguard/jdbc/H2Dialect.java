package io.github.repeatguard.jdbc;

import io.github.repeatguard.internal.text.TypedUrl;
import io.github.repeatguard.spi.Entry;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdbi.v3.core.Handle;

/** H2. Its {@code MERGE} sees the whole proposal, so the table needs no column to carry it. */
final class H2Dialect extends Dialect {
  static final UrlRules URL =
      new UrlRules(
          "com.h2database:h2",
          (url, value) -> value.replaceAll("\\\\(.)", "$1"),
          options -> options.putIfAbsent("NETWORK_TIMEOUT", "" + Deadline.FOR_READ.toMillis()));

  private static final Pattern MODE = Pattern.compile("(?i)(mem|file|tcp|ssl):");
  private static final String[] RETURNED = COLUMNS.split(", ", -1);

  private final String merge =
      sql(
          """
          MERGE INTO {table} e
          USING TABLE(entry_key VARCHAR = ?, token VARCHAR = ?, payload VARBINARY = ?,
            expires_at BIGINT = ?, expected VARCHAR = ?) p
          ON e.entry_key = p.entry_key
          WHEN MATCHED THEN UPDATE SET %s
          WHEN NOT MATCHED AND p.expected IS NULL THEN INSERT (%s)
            VALUES (p.entry_key, p.token, p.payload, {now} + p.expires_at)
          """
              .formatted(assignments(APPLIES, "{now} + p.expires_at"), COLUMNS));

  H2Dialect(TableName table) {
    super(table, "CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000 AS BIGINT)");
  }

  static boolean isEmbedded(String url) {
    return url.matches("(?s)jdbc:h2:(?!tcp:|ssl:).*");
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
      // Two merges inserted one key; a concurrent update; a row deleted meanwhile; a lock wait.
      case "23505", "90131", "90112", "HYT00" -> FailureKind.CONFLICT;
      // The connection or the database is closed.
      case "90007", "90098", "90121" -> FailureKind.CONNECTION;
      // No such schema; no right to the table.
      case "90079", "90096" -> FailureKind.TABLE;
      default -> FailureKind.standard(failure);
    };
  }

  @Override
  String ddl() {
    return sql(
        """
        CREATE TABLE IF NOT EXISTS {table} (
          entry_key  VARCHAR(128) PRIMARY KEY,
          token      VARCHAR(64) NOT NULL,
          payload    VARBINARY(1000000) NOT NULL,
          expires_at BIGINT NOT NULL
        );
        CREATE INDEX IF NOT EXISTS {index} ON {table} (expires_at);
        """);
  }

  /** Some compatibility modes have no LIMIT. */
  @Override
  String firstRows(int count) {
    return "FETCH FIRST " + count + " ROWS ONLY";
  }

  @Override
  boolean hasPrimaryKey(Handle handle) {
    // The query resolves the name as the merge will, whatever case this database folds names to.
    return handle
        .createQuery(sql("SELECT entry_key FROM {table} WHERE FALSE"))
        .scanResultSet(
            (result, context) -> {
              try (context) {
                ResultSetMetaData column = result.get().getMetaData();
                DatabaseMetaData database = handle.getConnection().getMetaData();
                try (ResultSet key =
                    database.getPrimaryKeys(
                        null, column.getSchemaName(1), column.getTableName(1))) {
                  return key.next()
                      && key.getString("COLUMN_NAME").equals(column.getColumnName(1))
                      && !key.next();
                }
              }
            });
  }

  /** Takes the rows as generated keys: as an update, a merge that fails is rolled back whole. */
  @Override
  Map<String, Entry> upsert(Handle handle, List<UpsertRow> rows) {
    return bindArrays(handle.createUpdate(merge), rows)
        .executeAndReturnGeneratedKeys(RETURNED)
        .scanResultSet(Dialect::liveEntries);
  }
}
