package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.Entry;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * PostgreSQL. {@code ON CONFLICT} always goes through the primary key, whereas the cached plan of
 * an {@code UPDATE} keeps scanning a table that was empty when it was made.
 */
final class PostgresDialect extends Dialect {
  static final UrlRules URL =
      new UrlRules(
          "org.postgresql:postgresql",
          UrlRules::formDecoded,
          options -> {
            options.putIfAbsent("connectTimeout", "" + Deadline.FOR_CONNECTION.toSeconds());
            options.putIfAbsent("socketTimeout", "" + Deadline.FOR_READ.toSeconds());
            options.putIfAbsent("ApplicationName", "RepeatGuard");
            UrlRules.verifyIfGiven(options, "sslrootcert", "sslmode", "verify-full");
          });

  // The sub-selects hide the arrays' length, so the server keeps one plan for every batch. The
  // lock time-out lasts for this statement, and ends it before its client gives up.
  private final String upsert =
      sql(
          """
          INSERT INTO {table} AS e (%s, expected)
          SELECT k, t, v, CASE WHEN x > 0 THEN {now} + x ELSE x END, expected
          FROM unnest((SELECT ?::varchar[]), (SELECT ?::varchar[]), (SELECT ?::bytea[]),
            (SELECT ?::bigint[]), (SELECT ?::varchar[])) AS batch (k, t, v, x, expected)
          WHERE (SELECT set_config('lock_timeout', '4s', true)) IS NOT NULL
          ON CONFLICT (entry_key) DO UPDATE SET %s
          RETURNING %s
          """
              .formatted(
                  COLUMNS,
                  assignments(APPLIES, "p.expires_at").replace("p.", "excluded."),
                  COLUMNS));

  PostgresDialect(TableName table) {
    super(table, "CAST(date_part('epoch', statement_timestamp()) * 1000 AS bigint)");
  }

  @Override
  FailureKind kindOf(SQLException failure) {
    return switch (String.valueOf(failure.getSQLState())) {
      case "40P01" -> FailureKind.CONFLICT;
      // Shut down or killed; crashed; idle for too long.
      case "57P01", "57P02", "57P05" -> FailureKind.CONNECTION;
      default -> FailureKind.standard(failure);
    };
  }

  @Override
  String ddl() {
    return sql(
        """
        CREATE TABLE IF NOT EXISTS {table} (
          entry_key  VARCHAR(128) COLLATE "C" PRIMARY KEY,
          token      VARCHAR(64) NOT NULL,
          payload    BYTEA NOT NULL,
          expires_at BIGINT NOT NULL,
          expected   VARCHAR(64)
        );
        CREATE INDEX IF NOT EXISTS {index} ON {table} (expires_at);
        """);
  }

  /** The upsert itself fails without one. */
  @Override
  boolean hasPrimaryKey(Handle handle) {
    return true;
  }

  @Override
  Map<String, Entry> upsert(Handle handle, List<UpsertRow> rows) {
    return bindArrays(handle.createQuery(upsert), rows).scanResultSet(Dialect::liveEntries);
  }

  /** Never waits for a lock. A plain statement is planned for the table's size of the moment. */
  @Override
  List<Long> purge(Handle handle, long from) throws SQLException {
    // Partitions share row addresses, so the expiry is checked again, without its index.
    String delete =
        """
        DELETE FROM {table}
        WHERE ctid = ANY (ARRAY(SELECT ctid %s FOR UPDATE SKIP LOCKED)) AND expires_at + 0 < {now}
        RETURNING expires_at
        """
            .formatted(firstExpired(Long.toString(from)));
    try (Statement statement = handle.getConnection().createStatement();
        ResultSet rows = statement.executeQuery(sql(delete))) {
      List<Long> expiries = new ArrayList<>();
      while (rows.next()) {
        expiries.add(rows.getLong(1));
      }
      return expiries;
    }
  }
}
