package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.StoreException;
import java.sql.SQLException;
import java.sql.Statement;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** The table, which is created whenever work finds it missing. */
final class Table {
  private static final int CREATE_TRIES = 3;

  interface Work<T> {
    T run(Dialect dialect, Handle handle) throws SQLException;
  }

  final Dialect dialect;
  private volatile boolean checked;

  Table(Dialect dialect) {
    this.dialect = dialect;
  }

  <T> T run(Work<T> work, Handle handle) throws SQLException {
    SQLException refusal = null;
    for (int creates = 0; ; creates++) {
      try {
        check(handle);
        return work.run(dialect, handle);
      } catch (SQLException | JdbiException e) {
        SQLException failure = Redaction.of(e);
        if (dialect.kindOf(failure) != FailureKind.TABLE) {
          throw failure;
        }
        checked = false;
        if (creates == CREATE_TRIES) {
          throw unusable(failure, refusal);
        }
      }
      // The loser of a race to create the table is refused too, and then finds it there.
      try (Statement statement = handle.getConnection().createStatement()) {
        statement.execute(dialect.ddl());
      } catch (SQLException e) {
        refusal = Redaction.of(e);
      }
    }
  }

  private void check(Handle handle) throws SQLException {
    if (!checked) {
      if (!dialect.hasPrimaryKey(handle)) {
        throw new SQLException("Its primary key is not entry_key.", "42000");
      }
      checked = true;
    }
  }

  private StoreException unusable(SQLException failure, @Nullable SQLException refusal) {
    return new StoreException(
        dialect.sql("cannot use the table {table}. ")
            + failure.getMessage()
            + (refusal == null ? "" : "\nCreating it failed: " + refusal.getMessage())
            + "\nCreate it as follows, and grant SELECT, INSERT, UPDATE and DELETE on it:\n"
            + dialect.ddl(),
        failure);
  }
}
