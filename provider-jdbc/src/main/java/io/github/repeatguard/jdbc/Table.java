package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** The table. It is checked before its first use, and created whenever work finds it missing. */
final class Table {
  private static final int CREATE_TRIES = 3;

  /** They touch no row, and fail where an entry could be taken but not recorded or removed. */
  private static final List<String> WRITE_CHECKS =
      List.of(
          "INSERT INTO {table} (%1$s) SELECT %1$s FROM {table} WHERE 1 = 0"
              .formatted(Dialect.COLUMNS),
          "UPDATE {table} SET token = token, payload = payload, expires_at = 0 WHERE 1 = 0",
          "DELETE FROM {table} WHERE 1 = 0");

  interface Work<T> {
    T run(Dialect dialect, Handle handle) throws SQLException;
  }

  final Dialect dialect;
  private final TableOptions options;
  private volatile boolean checked;

  Table(Dialect dialect, TableOptions options) {
    this.dialect = dialect;
    this.options = options;
  }

  <T> T run(Work<T> work, Handle handle, boolean mayCreate) throws SQLException {
    SQLException refusal = null;
    for (int creates = 0; ; creates++) {
      try {
        check(handle);
        return work.run(dialect, handle);
      } catch (SQLException | JdbiException e) {
        SQLException failure = Redaction.of(e);
        FailureKind kind = dialect.kindOf(failure);
        if (kind == FailureKind.TABLE || kind == FailureKind.READ_ONLY) {
          checkAgain();
        }
        if (kind != FailureKind.TABLE) {
          throw failure;
        } else if (creates == CREATE_TRIES || !mayCreate || !options.create()) {
          throw unusable(failure, refusal);
        }
      }
      try {
        dialect.create(handle.getConnection());
      } catch (SQLException e) {
        // The loser of a race to create the table is refused too, and then finds it there.
        refusal = Redaction.of(e);
        if (dialect.kindOf(refusal) == FailureKind.READ_ONLY) {
          throw refusal;
        }
      }
    }
  }

  void checkAgain() {
    checked = false;
  }

  private void check(Handle handle) throws SQLException {
    if (checked) {
      return;
    }
    Connection connection = handle.getConnection();
    if (!options.lossAccepted()) {
      dialect.requireDurable(connection);
    }
    try {
      for (String write : WRITE_CHECKS) {
        dialect.execute(connection, dialect.sql(write));
      }
    } catch (SQLException e) {
      // Another first caller may be creating the table's index.
      throw dialect.asTableLock(e);
    }
    if (!dialect.hasPrimaryKey(handle)) {
      throw new SQLException("Its primary key is not entry_key.", "42000");
    }
    checked = true;
  }

  private StoreException unusable(SQLException failure, @Nullable SQLException refusal) {
    return new StoreException(
        dialect.sql("cannot use the table {table}. ")
            + failure.getMessage()
            + (refusal == null ? "" : "\nCreating it failed: " + refusal.getMessage())
            + (options.create() ? "" : "\nThe provider is set not to create it.")
            + "\nCreate it as follows, and grant SELECT, INSERT, UPDATE and DELETE on it:\n"
            + dialect.ddl(),
        failure);
  }
}
