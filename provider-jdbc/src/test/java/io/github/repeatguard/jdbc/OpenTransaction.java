package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** A caller's transaction in which a provider writes. Closing rolls it back. */
record OpenTransaction(JdbcLockProvider provider, Connection db) implements AutoCloseable {
  static OpenTransaction begin(JdbcLockProvider provider, Connection db) throws SQLException {
    db.setAutoCommit(false);
    provider.checkJoinable(db);
    return new OpenTransaction(provider, db);
  }

  static OpenTransaction begin(JdbcLockProvider provider, Connection db, int isolation)
      throws SQLException {
    db.setTransactionIsolation(isolation);
    return begin(provider, db);
  }

  Entry acquire(String key, String token) throws SQLException {
    return acquire(key, token, LONG);
  }

  Entry acquire(String key, String token, Duration ttl) throws SQLException {
    return send(Command.acquire(key, entry(token), ttl)).live();
  }

  List<Entry> acquireAll(List<String> keys, String token) throws SQLException {
    List<Command> commands =
        keys.stream().map(key -> Command.acquire(key, entry(token), LONG)).toList();
    provider.send(db, commands);
    return commands.stream().map(Command::live).toList();
  }

  Command send(Command command) throws SQLException {
    provider.send(db, List.of(command));
    return command;
  }

  @Override
  public void close() throws SQLException {
    try (db) {
      db.rollback();
    }
  }
}
