package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A command as the row that it offers to an upsert, so that one statement serves a mixed batch.
 *
 * <p>An upsert inserts its row when the key has none, which only an acquire may do. The other
 * commands therefore offer an expiry of zero or less: such a row is free from the start, and the
 * purge removes it.
 *
 * @param expected the token that the live entry must have; null if there must be no live entry
 * @param expiry the TTL of an acquire, minus the TTL of a replace, and otherwise zero
 */
record UpsertRow(String key, @Nullable String expected, Entry entry, long expiry) {
  /** No real token has a hyphen. One of MariaDB's modes would take an empty value for null. */
  private static final Entry NOBODY = new Entry("-", new byte[1]);

  static UpsertRow of(Command command) {
    String key = command.key();
    // Even, since on H2 an odd expiry marks a row that a caller's transaction wrote.
    long ttl = command.ttlMillis() + command.ttlMillis() % 2;
    return switch (command.kind()) {
      case ACQUIRE -> new UpsertRow(key, null, command.entry(), ttl);
      case REPLACE -> new UpsertRow(key, command.token(), command.entry(), -ttl);
      case RELEASE -> new UpsertRow(key, command.token(), NOBODY, 0);
      case READ -> new UpsertRow(key, NOBODY.token(), NOBODY, 0);
    };
  }

  static List<UpsertRow> of(List<Command> commands) {
    List<UpsertRow> rows = new ArrayList<>(commands.size());
    commands.forEach(command -> rows.add(of(command)));
    return rows;
  }

  static List<String> keys(List<UpsertRow> rows) {
    return rows.stream().map(UpsertRow::key).toList();
  }

  /** Returns five arrays: the {@link Dialect#COLUMNS}, and the expected tokens. */
  static Object[] asArrays(List<UpsertRow> rows) {
    int count = rows.size();
    String[] keys = new String[count];
    String[] tokens = new String[count];
    byte[][] payloads = new byte[count][];
    Long[] expiries = new Long[count];
    String[] expected = new String[count];
    for (int i = 0; i < count; i++) {
      UpsertRow row = rows.get(i);
      keys[i] = row.key();
      tokens[i] = row.entry().token();
      payloads[i] = row.entry().value();
      expiries[i] = row.expiry();
      expected[i] = row.expected();
    }
    return new Object[] {keys, tokens, payloads, expiries, expected};
  }

  /** Returns zero for a release. */
  long ttl() {
    return Math.abs(expiry);
  }
}
