package io.github.repeatguard.examples;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

public class Transfers {
  public static void main(String[] args) throws SQLException {
    String url = args[0];
    try (RepeatGuard guard = RepeatGuard.create(url);
        Connection db = DriverManager.getConnection(url);
        Statement sql = db.createStatement()) {
      sql.execute("CREATE TABLE IF NOT EXISTS transfer (id VARCHAR(64), cents BIGINT)");
      db.setAutoCommit(false);
      System.out.println(book(guard, db, "t-1", 500)); // Ran[value=booked t-1, confirmed=false]
      System.out.println(book(guard, db, "t-1", 500)); // Replayed[value=booked t-1]
    }
  }

  static Outcome<String> book(RepeatGuard guard, Connection db, String id, long cents)
      throws SQLException {
    Key key = Key.id("transfer", id).withFingerprint(cents);
    try {
      Outcome<String> outcome =
          guard.within(db).tryRun(key, Codec.string(), () -> insert(db, id, cents));
      db.commit();
      return outcome;
    } catch (SQLException | RuntimeException e) {
      db.rollback();
      throw e;
    }
  }

  static String insert(Connection db, String id, long cents) throws SQLException {
    try (PreparedStatement insert = db.prepareStatement("INSERT INTO transfer VALUES (?, ?)")) {
      insert.setString(1, id);
      insert.setLong(2, cents);
      insert.executeUpdate();
    }
    return "booked " + id;
  }
}
