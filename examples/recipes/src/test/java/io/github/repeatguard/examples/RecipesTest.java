package io.github.repeatguard.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.RepeatGuard;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RecipesTest {
  private final RepeatGuard guard = RepeatGuard.inMemory();
  private final List<String> done = new ArrayList<>();

  @AfterEach
  void close() {
    guard.close();
  }

  @Test
  void aBatchRunsOnlyItsNewOrders() {
    for (String ids : List.of("x y", "y z")) {
      List<Tour.Order> orders =
          Stream.of(ids.split(" "))
              .map(id -> new Tour.Order(id, "ann", List.of(), Instant.EPOCH))
              .toList();
      Tour.batch(guard, orders, fresh -> fresh.forEach(order -> done.add(order.id())));
    }
    assertThat(done).containsExactly("x", "y", "z");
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
    CardCharges charges = new CardCharges(guard, bank);
    assertThatThrownBy(() -> charges.charge("a", 5))
        .isInstanceOf(CardCharges.DeclinedException.class);
    assertThatThrownBy(() -> charges.charge("a", 5)).hasMessage("timed out");
    assertThat(charges.charge("a", 5)).isEqualTo(new Replayed<>("receipt"));
  }

  @Test
  void aMessageIsAcknowledgedOnlyOnceItsWorkIsDone() {
    Shipping.Message message =
        new Shipping.Message() {
          @Override
          public String id() {
            return "m-1";
          }

          @Override
          public String order() {
            return "shipped";
          }

          @Override
          public void ack() {
            done.add("ack");
          }

          @Override
          public void redeliverLater() {
            done.add("later");
          }
        };
    Shipping other = new Shipping(guard, done::add);
    new Shipping(
            guard,
            order -> {
              other.onMessage(message);
              done.add(order);
            })
        .onMessage(message);
    other.onMessage(message);
    assertThat(done).containsExactly("later", "shipped", "ack", "ack");
  }

  @Test
  void aJobRunsOnceForEachDay() {
    NightlyReport job = new NightlyReport(guard, day -> done.add(day.toString()));
    Stream.of(1, 1, 2).map(day -> LocalDate.of(2027, 1, day)).forEach(job::onSchedule);
    assertThat(done).containsExactly("2027-01-01", "2027-01-02");
  }

  @Test
  void aFencedWriteOfAnEarlierHolderIsRefused() throws SQLException {
    try (Connection db = DriverManager.getConnection("jdbc:h2:mem:");
        Statement sql = db.createStatement()) {
      sql.execute("CREATE TABLE price (item VARCHAR, cents BIGINT, fence BIGINT)");
      sql.execute("INSERT INTO price VALUES ('tea', 0, 0)");
      Prices prices = new Prices(guard, db);
      Supplier<Long> overtaken =
          () -> {
            guard.forceRelease(Key.of("reprice", "tea"));
            try {
              assertThat(prices.reprice("tea", () -> 200L)).isTrue();
            } catch (SQLException e) {
              throw new AssertionError(e);
            }
            return 100L;
          };
      assertThat(prices.reprice("tea", overtaken)).isFalse();
      try (ResultSet row = sql.executeQuery("SELECT cents FROM price")) {
        assertThat(row.next() ? row.getLong(1) : -1).isEqualTo(200);
      }
    }
  }

  @Test
  void aFormIsSubmittedOnce() {
    CommentForm form = new CommentForm(guard, done::add);
    String token = form.render("ann").replaceAll(".*value=|>", "");
    assertThat(form.submit("ann", token, "hello")).isEqualTo("Thank you");
    assertThat(form.submit("ann", token, "hello")).isEqualTo("Thank you");
    assertThat(form.submit("bob", token, "hello")).contains("expired");
    assertThat(done).containsExactly("hello");
  }

  @Test
  void theShortSamplesDoWhatThePagesSay() {
    List<Key> keys = Tour.keys(new Tour.Order("1", "ann", List.of("tea"), Instant.EPOCH));
    assertThat(keys.get(2)).isEqualTo(keys.get(1));
    Tour.Checkout checkout = Tour.proxy(guard, (customer, cart, trace) -> trace);
    assertThat(Stream.of("first", "second").map(trace -> checkout.pay("ann", List.of(), trace)))
        .containsOnly("first");
    keys.forEach(key -> Tour.claim(guard, key, () -> done.add("export"), () -> {}));
    assertThat(done).hasSize(2);
  }
}
