package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.Entry;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;

/**
 * MySQL. Its upsert returns no rows, so they are read in the same transaction, while they are still
 * locked. A lone command first tries plain statements, where a count of 1 proves that it applied.
 */
final class MySqlDialect extends InnoDbDialect {
  static final UrlRules URL =
      new UrlRules(
          "com.mysql:mysql-connector-j",
          UrlRules::formDecoded,
          options -> addDefaults(options, "trustCertificateKeyStoreUrl", "VERIFY_IDENTITY"));

  private static final String UPDATE =
      "UPDATE {table} SET token = ?, payload = ?, expires_at = {now} + ? WHERE entry_key = ? AND ";

  private final String ending = " AS proposed" + onDuplicateKey("proposed.$1");
  private final String select = sql("SELECT " + COLUMNS + " FROM {table} WHERE entry_key IN ");
  private final String acquire =
      sql("INSERT IGNORE INTO {table} (" + COLUMNS + ") VALUES (?, ?, ?, {now} + ?)");
  private final String takeOver = sql(UPDATE + "expires_at + 0 < {now}");
  private final String replace = sql(UPDATE + "token = ? AND expires_at + 0 >= {now}");
  private final String release = sql("DELETE FROM {table} WHERE entry_key = ? AND token = ?");

  MySqlDialect(TableName table) {
    super(table);
  }

  @Override
  Map<String, Entry> upsert(Handle handle, List<UpsertRow> rows) throws SQLException {
    UpsertRow first = rows.get(0);
    if (rows.size() == 1 && appliesAlone(handle, first)) {
      return first.expiry() == 0 ? Map.of() : Map.of(first.key(), first.entry());
    }
    // Jdbi's transactions go by the auto-commit mode that the pool handed out, which has changed.
    try (Transaction transaction = new Transaction(handle.getConnection());
        PreparedStatement insert = insert(handle, rows.size(), ending)) {
      bindRows(insert, rows);
      insert.executeUpdate();
      Query query = handle.createQuery(select + "(" + repeat("?", rows.size()) + ")");
      Map<String, Entry> live =
          bind(query, rows.stream().map(UpsertRow::key).toArray())
              .scanResultSet(Dialect::liveEntries);
      transaction.commit();
      return live;
    }
  }

  private boolean appliesAlone(Handle handle, UpsertRow row) {
    String token = row.entry().token();
    byte[] value = row.entry().value();
    long ttl = row.command().ttlMillis();
    return switch (row.command().kind()) {
      case ACQUIRE ->
          handle.execute(acquire, row.key(), token, value, ttl) == 1
              || handle.execute(takeOver, token, value, ttl, row.key()) == 1;
      case REPLACE -> handle.execute(replace, token, value, ttl, row.key(), row.expected()) == 1;
      case RELEASE -> handle.execute(release, row.key(), row.expected()) == 1;
      case READ -> false;
    };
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
