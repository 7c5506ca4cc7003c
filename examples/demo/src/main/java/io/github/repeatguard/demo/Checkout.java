package io.github.repeatguard.demo;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Charges one order and gives its receipt, in a way that bears a crash just after the charge. */
interface Checkout {
  Key KEY = Key.id("charge", "last-order");

  /** {@code charged} runs at the first moment at which the charge can no longer be undone. */
  Outcome<String> pay(RepeatGuard guard, Runnable charged) throws IOException, SQLException;

  /** Returns the receipt of each charge that was really made. */
  List<String> receipts() throws IOException, SQLException;

  private static String newReceipt() {
    return "receipt-" + ProcessHandle.current().pid();
  }

  /** The charge is a row in the guard's own database, so the key commits with it. */
  record InDatabase(String url) implements Checkout {
    void createTable() throws SQLException {
      try (Connection db = DriverManager.getConnection(url);
          Statement statement = db.createStatement()) {
        statement.execute("CREATE TABLE charges (receipt VARCHAR(64))");
      }
    }

    @Override
    public Outcome<String> pay(RepeatGuard guard, Runnable charged) throws SQLException {
      try (Connection db = DriverManager.getConnection(url)) {
        db.setAutoCommit(false);
        Outcome<String> outcome = guard.within(db).tryRun(KEY, Codec.string(), () -> charge(db));
        db.commit();
        charged.run();
        return outcome;
      }
    }

    @Override
    public List<String> receipts() throws SQLException {
      List<String> receipts = new ArrayList<>();
      try (Connection db = DriverManager.getConnection(url);
          Statement statement = db.createStatement();
          ResultSet rows = statement.executeQuery("SELECT receipt FROM charges")) {
        while (rows.next()) {
          receipts.add(rows.getString(1));
        }
      }
      return receipts;
    }

    private static String charge(Connection db) throws SQLException {
      String receipt = newReceipt();
      try (PreparedStatement insert = db.prepareStatement("INSERT INTO charges VALUES (?)")) {
        insert.setString(1, receipt);
        insert.executeUpdate();
      }
      return receipt;
    }
  }

  /** The charge is in another system, so a retry that finds the key in doubt asks that system. */
  record Elsewhere(Ledger ledger) implements Checkout {
    @Override
    public Outcome<String> pay(RepeatGuard guard, Runnable charged) throws IOException {
      return guard
          .with(policy -> policy.withLease(Worker.SHORT_LEASE))
          .tryRun(
              KEY,
              Codec.string(),
              () -> {
                String receipt = newReceipt();
                ledger.charge(receipt);
                charged.run();
                return receipt;
              },
              () -> receipts().stream().findFirst());
    }

    @Override
    public List<String> receipts() throws IOException {
      return ledger.lines("receipt-");
    }
  }
}
