package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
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
record UpsertRow(Command command, @Nullable String expected, Entry entry, long expiry) {
  /** No real token has a hyphen. */
  private static final Entry NOBODY = new Entry("-", new byte[0]);

  static UpsertRow of(Command command) {
    return switch (command.kind()) {
      case ACQUIRE -> new UpsertRow(command, null, command.entry(), command.ttlMillis());
      case REPLACE ->
          new UpsertRow(command, command.token(), command.entry(), -command.ttlMillis());
      case RELEASE -> new UpsertRow(command, command.token(), NOBODY, 0);
      case READ -> new UpsertRow(command, NOBODY.token(), NOBODY, 0);
    };
  }

  String key() {
    return command.key();
  }

  /** Answers the command from the entry that was live after the upsert. */
  void answer(@Nullable Entry live) {
    switch (command.kind()) {
      case REPLACE, RELEASE ->
          command.answerApplied(live != null && live.token().equals(entry.token()));
      case READ -> command.answerLive(live);
      case ACQUIRE -> {
        if (live == null) {
          command.fail(new StoreException("the table did not keep the row; check its definition"));
        } else {
          command.answerLive(live);
        }
      }
    }
  }
}
