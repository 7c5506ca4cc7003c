package io.github.repeatguard.spring.transaction;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Asks a database about its open transaction. Only PostgreSQL and H2 can tell. */
enum WritesProbe {
  /** Its commit may also be refused, for a deferred constraint or a failure to serialize. */
  POSTGRESQL {
    @Override
    Writes ask(Connection db) throws SQLException {
      // This fails if an error was swallowed, after which the commit would roll back in silence.
      String id = firstValue(db, "SELECT txid_current_if_assigned()");
      return id == null
          ? Writes.NONE
          : new Writes() {
            @Override
            public boolean wereRolledBack() {
              try {
                String status = firstValue(db, "SELECT txid_status(" + Long.parseLong(id) + ")");
                db.rollback();
                return "aborted".equals(status);
              } catch (SQLException gone) {
                return false;
              }
            }
          };
    }
  },
  H2 {
    @Override
    Writes ask(Connection db) throws SQLException {
      return firstValue(db, "SELECT TRANSACTION_ID()") == null ? Writes.NONE : Writes.UNKNOWN;
    }
  },
  OTHER {
    @Override
    Writes ask(Connection db) {
      return Writes.UNKNOWN;
    }
  };

  /** Others go by PostgreSQL's name, and lack these functions or number no transaction. */
  static final String IS_REAL_POSTGRESQL =
      "SELECT 1 FROM pg_catalog.pg_proc WHERE proname = 'txid_status'"
          + " AND version() LIKE 'PostgreSQL %' AND version() NOT LIKE '%-YB-%'";

  abstract Writes ask(Connection db) throws SQLException;

  static WritesProbe of(Connection db) throws SQLException {
    return switch (db.getMetaData().getDatabaseProductName()) {
      case "PostgreSQL" -> firstValue(db, IS_REAL_POSTGRESQL) == null ? OTHER : POSTGRESQL;
      case "H2" -> H2;
      default -> OTHER;
    };
  }

  private static @Nullable String firstValue(Connection db, String query) throws SQLException {
    try (PreparedStatement statement = db.prepareStatement(query);
        ResultSet rows = statement.executeQuery()) {
      return rows.next() ? rows.getString(1) : null;
    }
  }
}
