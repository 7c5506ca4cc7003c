package io.github.repeatguard.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * Plain JDBC, for where Jdbi does not fit. Its handle would end a caller's transaction on close,
 * and its caches would keep megabytes of text: one statement for each size of batch.
 */
final class Sql {
  interface Call<T> {
    T run() throws SQLException;
  }

  interface Undo {
    void run() throws SQLException;
  }

  private Sql() {}

  static PreparedStatement bind(PreparedStatement statement, @Nullable Object... values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      // For an Object, some drivers try every type that they know.
      if (values[i] instanceof String text) {
        statement.setString(i + 1, text);
      } else if (values[i] instanceof byte[] bytes) {
        statement.setBytes(i + 1, bytes);
      } else if (values[i] instanceof Long number) {
        statement.setLong(i + 1, number);
      } else {
        statement.setObject(i + 1, values[i]);
      }
    }
    return statement;
  }

  static int update(Connection connection, String sql, @Nullable Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return bind(statement, values).executeUpdate();
    }
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Returns the first column of the first row, or "" for none or null. */
  static String text(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      String text = row.next() ? row.getString(1) : null;
      return text == null ? "" : text;
    }
  }

  /** Like {@code finally}, but a failure to undo does not hide the call's own. */
  static <T> T thenUndo(Call<T> call, Undo undo) throws SQLException {
    T result = undoOnFailure(call, undo);
    undo.run();
    return result;
  }

  static <T> T undoOnFailure(Call<T> call, Undo undo) throws SQLException {
    try {
      return call.run();
    } catch (SQLException | RuntimeException e) {
      try {
        undo.run();
      } catch (SQLException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
  }

  static String repeat(String item, int count) {
    return count == 1 ? item : String.join(",", Collections.nCopies(count, item));
  }
}
