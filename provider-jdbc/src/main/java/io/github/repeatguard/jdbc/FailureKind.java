package io.github.repeatguard.jdbc;

import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;

/** Why a statement failed, as far as that decides what to do next. */
enum FailureKind {
  /** It lost a race, and was rolled back. */
  CONFLICT,
  /** The connection is dead, or leads to a server that has stopped being the primary. */
  CONNECTION,
  /** The table is missing, forbidden or of another shape. */
  TABLE,
  /** The database refuses one of the rows. */
  ROW,
  OTHER;

  /** Goes by the SQL standard. {@link Dialect#kindOf} adds a database's own codes. */
  static FailureKind standard(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    if (state.matches("08...|25006")
        || failure instanceof SQLNonTransientConnectionException
        || failure instanceof SQLRecoverableException) {
      return CONNECTION;
    } else if (state.equals("40001")) {
      return CONFLICT;
    }
    return state.matches("42...|3F000") ? TABLE : state.matches("2[23]...") ? ROW : OTHER;
  }
}
