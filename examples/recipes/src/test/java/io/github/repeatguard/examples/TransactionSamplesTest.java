package io.github.repeatguard.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Outcome;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.examples.Transfers.Transfer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;

class TransactionSamplesTest {
  @Test
  void aTransferIsBookedOnceAloneAndInABatch() throws SQLException {
    JdbcDataSource pool = new JdbcDataSource();
    pool.setURL("jdbc:h2:mem:" + UUID.randomUUID());
    try (Connection db = pool.getConnection();
        Statement sql = db.createStatement();
        RepeatGuard guard = RepeatGuard.create(pool.getURL())) {
      sql.execute("CREATE TABLE transfer (id VARCHAR(9) PRIMARY KEY, cents BIGINT)");
      Transfers transfers = new Transfers(guard, pool);
      Transfer first = new Transfer("a", 5);
      assertThat(transfers.book(first).ran()).isTrue();
      assertThat(transfers.book(first)).isEqualTo(new Replayed<>("booked a"));

      db.setAutoCommit(false);
      assertThat(transfers.bookAll(db, List.of(first, new Transfer("b", 7))))
          .extracting(Outcome::ran)
          .containsExactly(false, true);
    }
  }

  @Test
  void aChargeThatTimedOutIsFoundAndADeclinedOneMayBeTriedAgain() throws IOException {
    Queue<IOException> answers =
        new ArrayDeque<>(
            List.of(new CardCharges.DeclinedException(), new IOException("timed out")));
    CardCharges.Bank bank =
        new CardCharges.Bank() {
          @Override
          public String charge(String id, long cents) throws IOException {
            throw answers.remove();
          }

          @Override
          public Optional<String> findOrCancel(String id) {
            return Optional.of("receipt");
          }
        };
    try (RepeatGuard guard = RepeatGuard.inMemory()) {
      CardCharges charges = new CardCharges(guard, bank);
      assertThatThrownBy(() -> charges.charge("a", 5))
          .isInstanceOf(CardCharges.DeclinedException.class);
      assertThatThrownBy(() -> charges.charge("a", 5)).hasMessage("timed out");
      assertThat(charges.charge("a", 5)).isEqualTo(new Replayed<>("receipt"));
    }
  }
}
