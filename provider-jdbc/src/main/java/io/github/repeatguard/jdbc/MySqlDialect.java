package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.Entry;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * MySQL. Its upsert returns no rows, so they are read in the same transaction, while they are still
 * locked. A lone command first tries a plain statement, whose count of 1 proves that it applied.
 */
final class MySqlDialect extends InnoDbDialect {
  private final String ending = " AS proposed" + onDuplicateKey("proposed.$1");
  private final String select = sql("SELECT " + COLUMNS + " FROM {table} WHERE entry_key IN ");
  private final String acquire =
      sql("INSERT IGNORE INTO {table} (" + COLUMNS + ") VALUES (?, ?, ?, {now} + ?)");
  private final String replace =
      sql(
          "UPDATE {table} SET token = ?, payload = ?, expires_at = {now} + ?"
              + " WHERE entry_key = ? AND token = ? AND expires_at + 0 >= {now}");
  private final String release = sql("DELETE FROM {table} WHERE entry_key = ? AND token = ?");

  MySqlDialect(TableName table) {
    super(table);
  }

  @Override
  Map<String, Entry> upsert(Handle handle, List<Proposal> rows) {
    Proposal first = rows.get(0);
    if (rows.size() == 1 && appliesAlone(handle, first)) {
      return first.expiry() == 0 ? Map.of() : Map.of(first.key(), first.entry());
    }
    return handle.inTransaction(
        transaction -> {
          bindRows(transaction.createUpdate(insert(rows.size()) + ending), rows).execute();
          String query = select + "(" + repeat("?", rows.size()) + ")";
          return bindKeys(transaction.createQuery(query), rows.stream().map(Proposal::key).toList())
              .scanResultSet(Dialect::liveEntries);
        });
  }

  private boolean appliesAlone(Handle handle, Proposal row) {
    String token = row.entry().token();
    byte[] value = row.entry().value();
    long ttl = row.command().ttlMillis();
    return switch (row.command().kind()) {
      case ACQUIRE -> handle.execute(acquire, row.key(), token, value, ttl) == 1;
      case REPLACE -> handle.execute(replace, token, value, ttl, row.key(), row.expected()) == 1;
      case RELEASE -> handle.execute(release, row.key(), row.expected()) == 1;
      case READ -> false;
    };
  }
}
