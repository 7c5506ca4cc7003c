package io.github.repeatguard.examples;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/** Work whose key commits with it. */
record Transfers(RepeatGuard guard, DataSource pool) {
  record Transfer(String id, long cents) {}

  Outcome<String> book(Transfer transfer) throws SQLException {
    Key key = Key.id("transfer", transfer.id()).withFingerprint(transfer);
    try (Connection db = pool.getConnection()) {
      db.setAutoCommit(false);
      try {
        Outcome<String> outcome =
            guard.within(db).tryRun(key, Codec.string(), () -> insert(db, transfer));
        db.commit();
        return outcome;
      } catch (SQLException | RuntimeException e) {
        db.rollback();
        throw e;
      }
    }
  }

  List<Outcome<Void>> bookAll(Connection db, List<Transfer> transfers) throws SQLException {
    KeyStrategy<Transfer> keys = KeyStrategy.id("transfer", Transfer::id);
    return guard.within(db).tryRunAll(keys, transfers, fresh -> insertAll(db, fresh));
  }

  private static void insertAll(Connection db, List<Transfer> transfers) throws SQLException {
    try (PreparedStatement insert = db.prepareStatement("INSERT INTO transfer VALUES (?, ?)")) {
      for (Transfer transfer : transfers) {
        insert.setString(1, transfer.id());
        insert.setLong(2, transfer.cents());
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  private static String insert(Connection db, Transfer transfer) throws SQLException {
    insertAll(db, List.of(transfer));
    return "booked " + transfer.id();
  }
}
