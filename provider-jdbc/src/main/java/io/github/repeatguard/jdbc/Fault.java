package io.github.repeatguard.jdbc;

import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.util.Objects;

/** What a failed statement calls for. */
enum Fault {
  /** It lost a race, and was rolled back. */
  CONFLICT,
  /** The connection is dead, or leads to a server that has stopped being the primary. */
  CONNECTION,
  /** The table is missing, forbidden or of another shape. */
  TABLE,
  /** The database refuses one of the rows. */
  ROW,
  OTHER;

  private static final int INNODB_ROW_CHANGED = 1020;
  private static final int INNODB_READ_ONLY = 1290;
  private static final int MARIADB_CONNECTION_KILLED = 1927;
  private static final int MYSQL_CHECK_VIOLATED = 3819;

  static Fault of(SQLException failure) {
    String state = Objects.requireNonNullElse(failure.getSQLState(), "");
    int code = failure.getErrorCode();
    return switch (state) {
      // H2: two merges inserted one key; a concurrent update; a row deleted meanwhile; a lock wait.
      case "40001", "40P01", "23505", "90131", "90112", "HYT00" -> CONFLICT;
      // PostgreSQL: shut down or killed; crashed; idle too long; read-only. H2: closed.
      case "57P01", "57P02", "57P05", "25006", "90007", "90098", "90121" -> CONNECTION;
      // PostgreSQL: no such schema. H2: the same; no right to the table.
      case "3F000", "90079", "90096" -> TABLE;
      default -> {
        if (state.startsWith("08")
            || failure instanceof SQLNonTransientConnectionException
            || failure instanceof SQLRecoverableException
            || code == INNODB_READ_ONLY
            || code == MARIADB_CONNECTION_KILLED) {
          yield CONNECTION;
        } else if (code == INNODB_ROW_CHANGED) {
          yield CONFLICT;
        } else if (state.startsWith("42")) {
          yield TABLE;
        }
        yield state.matches("2[23]...") || code == MYSQL_CHECK_VIOLATED ? ROW : OTHER;
      }
    };
  }
}
