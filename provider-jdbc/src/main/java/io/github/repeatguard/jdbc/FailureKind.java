package io.github.repeatguard.jdbc;

import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;

/** Why a statement failed, as far as that decides what to do next. */
enum FailureKind {
  /** It lost a race, and was rolled back. */
  CONFLICT,
  /** It met a lock, and gave up. */
  LOCKED,
  /** The connection is dead. */
  CONNECTION,
  /** The server takes no writes, as when it has stopped being the primary. */
  READ_ONLY,
  /** The table is missing, forbidden or of another shape. */
  TABLE,
  /** The database refuses one of the rows. */
  ROW,
  OTHER;

  /** Goes by the SQL standard. {@link Dialect#kindOf} adds a database's own codes. */
  static FailureKind standard(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    if (state.equals("25006")) {
      return READ_ONLY;
    } else if (state.startsWith("08")
        || failure instanceof SQLNonTransientConnectionException
        || failure instanceof SQLRecoverableException) {
      return CONNECTION;
    } else if (state.equals("40001")) {
      return CONFLICT;
    }
    return state.matches("42...|3F000") ? TABLE : state.matches("2[23]...") ? ROW : OTHER;
  }
}
