package io.github.repeatguard.chaos;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A table of payments. It has no unique constraint, so only the guard keeps a second row out. */
final class PaymentLedger {
  private PaymentLedger() {}

  /** Makes the table anew. */
  static void create(String url) throws SQLException {
    try (Connection db = DriverManager.getConnection(url);
        Statement statement = db.createStatement()) {
      statement.execute("DROP TABLE IF EXISTS payments");
      statement.execute("CREATE TABLE payments (payment INT, receipt VARCHAR(36))");
    }
  }

  /** Returns the receipt, which names the new row and no other. */
  static String insert(Connection db, int payment) throws SQLException {
    String receipt = UUID.randomUUID().toString();
    try (PreparedStatement insert = db.prepareStatement("INSERT INTO payments VALUES (?, ?)")) {
      insert.setInt(1, payment);
      insert.setString(2, receipt);
      insert.executeUpdate();
    }
    return receipt;
  }

  /** Returns the receipts in the rows of each payment. */
  static Map<Integer, List<String>> rows(String url) throws SQLException {
    Map<Integer, List<String>> rows = new HashMap<>();
    try (Connection db = DriverManager.getConnection(url);
        Statement statement = db.createStatement();
        ResultSet row = statement.executeQuery("SELECT payment, receipt FROM payments")) {
      while (row.next()) {
        rows.computeIfAbsent(row.getInt(1), payment -> new ArrayList<>()).add(row.getString(2));
      }
    }
    return rows;
  }
}
