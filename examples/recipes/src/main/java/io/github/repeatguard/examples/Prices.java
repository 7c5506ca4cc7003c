package io.github.repeatguard.examples;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;

/** A fenced write to a database. */
record Prices(RepeatGuard guard, Connection db) {
  boolean reprice(String item, Supplier<Long> slowQuote) throws SQLException {
    RepeatGuard mutex = guard.with(p -> p.withWindow(Duration.ZERO));
    if (!(mutex.tryAcquire(Key.of("reprice", item)) instanceof Claim<Void> claim)) {
      return false;
    }
    String sql = "UPDATE price SET cents = ?, fence = ? WHERE item = ? AND fence <= ?";
    try (claim;
        PreparedStatement update = db.prepareStatement(sql)) {
      long fence = claim.fencingToken();
      update.setLong(1, slowQuote.get());
      update.setLong(2, fence);
      update.setString(3, item);
      update.setLong(4, fence);
      return update.executeUpdate() == 1; // false if a later holder has written
    }
  }
}
