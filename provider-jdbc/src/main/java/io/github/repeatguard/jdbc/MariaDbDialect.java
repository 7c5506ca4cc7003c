package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.Entry;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** MariaDB, whose upsert can return its rows. */
final class MariaDbDialect extends InnoDbDialect {
  static final UrlRules URL =
      new UrlRules(
          "org.mariadb.jdbc:mariadb-java-client",
          (url, value) -> value,
          options -> addDefaults(options, "serverSslCert", "verify-full"));

  private final String ending = onDuplicateKey("VALUES($1)") + " RETURNING " + COLUMNS;

  MariaDbDialect(TableName table) {
    super(table);
  }

  @Override
  Map<String, Entry> upsert(Handle handle, List<UpsertRow> rows) throws SQLException {
    try (PreparedStatement insert = insert(handle, rows.size(), ending)) {
      bindRows(insert, rows);
      return liveIn(insert.executeQuery());
    }
  }
}
