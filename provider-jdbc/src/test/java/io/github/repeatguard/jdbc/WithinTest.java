package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.Status;
import io.github.repeatguard.testsupport.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The guard's {@code within}, with a table of payments that has no constraint to save it. */
@ParameterizedClass
@MethodSource("io.github.repeatguard.jdbc.TestTable#stores")
class WithinTest {
  private static final KeyStrategy<Integer> BY_ID = KeyStrategy.id("pay", id -> id);
  private static final Key KEY = BY_ID.keyOf(1);

  private final TestTable payments;
  private final RepeatGuard guard;
  private final Connection db;
  private final Connection other;

  WithinTest(Store store) throws SQLException {
    payments = TestTable.on(store);
    payments.execute("CREATE TABLE {table} (id INT)");
    guard = RepeatGuard.create(TestTable.on(store).url());
    db = payments.connect();
    other = payments.connect();
    db.setAutoCommit(false);
    other.setAutoCommit(false);
  }

  @AfterEach
  void close() throws SQLException {
    try (guard;
        db;
        other) {
      db.rollback();
      other.rollback();
    }
  }

  @Test
  void aDuplicateIsInProgressUntilTheCommitAndThenGetsTheResult() throws SQLException {
    assertThat(pay(guard, db, 1).ran()).isTrue();
    assertThat(pay(guard, other, 2).ran()).isTrue();
    assertThat(pay(guard, other, 1)).isInstanceOf(Outcome.InProgress.class);
    assertThat(guard.tryRun(KEY, () -> {})).isInstanceOf(Outcome.InProgress.class);
    other.commit();
    db.commit();

    assertThat(pay(guard, other, 1).orElseThrow()).isEqualTo("receipt 1");
    assertThat(guard.tryRun(KEY, Codec.string(), () -> "again").orElseThrow())
        .isEqualTo("receipt 1");
    assertThat(payments.count("id IN (1, 2)")).isEqualTo(2);
  }

  @Test
  void aRollbackFreesTheKeysTakenSinceItsSavepointOrAllOfThem() throws SQLException {
    db.setTransactionIsolation(payments.isolationForSavepoints(db));
    pay(guard, db, 1);
    Savepoint savepoint = db.setSavepoint();
    pay(guard, db, 2);
    db.rollback(savepoint);
    assertThat(pay(guard, other, 1)).isInstanceOf(Outcome.InProgress.class);
    assertThat(pay(guard, other, 2).ran()).isTrue();
    db.rollback();
    assertThat(pay(guard, other, 1).ran()).isTrue();
    other.commit();
    assertThat(payments.count("id IN (1, 2)")).isEqualTo(2);
  }

  @Test
  void aWindowOfZeroHoldsTheKeyUntilTheTransactionEnds() throws Exception {
    RepeatGuard noWindow = guard.with(policy -> policy.withWindow(Duration.ZERO));
    for (int round = 0; round < 2; round++) {
      assertThat(noWindow.within(db).tryRun(KEY, () -> {}).ran()).isTrue();
      Thread.sleep(20);
      assertThat(noWindow.within(db).tryRun(KEY, () -> {})).isInstanceOf(Outcome.AlreadyDone.class);
      assertThat(noWindow.within(other).tryRun(KEY, () -> {}))
          .isInstanceOf(Outcome.InProgress.class);
      db.commit();
    }
    assertThat(noWindow.within(other).tryRun(KEY, () -> {}).ran()).isTrue();
  }

  @Test
  void inspectSeesAnOpenTransactionAndForceReleaseCannotEndIt() throws SQLException {
    pay(guard, db, 1);
    assertThat(guard.inspect(KEY)).map(Status::state).contains(Status.State.RUNNING);
    assertThatThrownBy(() -> guard.forceRelease(KEY)).hasMessageContaining("transaction");
    db.commit();
    assertThat(guard.inspect(KEY)).map(Status::state).contains(Status.State.DONE);
    assertThat(guard.forceRelease(KEY)).isTrue();
    assertThat(pay(guard, db, 1).ran()).isTrue();
  }

  @Test
  void aTransactionThatWaitsForACallOutsideLetsItFinishAndGetsItsResult() throws Exception {
    CountDownLatch running = new CountDownLatch(1);
    CompletableFuture<Outcome<String>> outside =
        CompletableFuture.supplyAsync(
            () ->
                guard.tryRun(
                    KEY,
                    Codec.string(),
                    () -> {
                      running.countDown();
                      return new CompletableFuture<String>()
                          .completeOnTimeout("outside", 300, TimeUnit.MILLISECONDS)
                          .join();
                    }));
    running.await();
    RepeatGuard patient = guard.with(policy -> policy.withWaitUpTo(Duration.ofSeconds(20)));
    assertThat(pay(patient, db, 1).orElseThrow()).isEqualTo("outside");
    assertThat(outside.join()).isEqualTo(new Outcome.Ran<>("outside", true));
  }

  @Test
  void atMostOnceLeavesADoubtWhereTheTransactionRollsBack() throws SQLException {
    RepeatGuard once = guard.with(policy -> policy.withAtMostOnce(true));
    assertThat(pay(once, db, 1).ran()).isTrue();
    assertThat(pay(once, other, 1)).isInstanceOf(Outcome.InProgress.class);
    db.commit();
    other.rollback();
    assertThat(pay(once, other, 1).orElseThrow()).isEqualTo("receipt 1");

    assertThatThrownBy(
            () ->
                once.within(db)
                    .tryRun(
                        BY_ID.keyOf(2),
                        () -> {
                          throw new IllegalStateException("the bank timed out");
                        }))
        .hasMessage("the bank timed out");
    db.rollback();
    assertThat(pay(once, db, 2)).isInstanceOf(Outcome.InDoubt.class);
  }

  @Test
  void batchesThatOverlapRunEachRequestOnce() throws SQLException {
    guard.within(db).tryRunAll(BY_ID, ids(0, 100), won -> insert(db, won));
    List<Outcome<Void>> second =
        guard.within(other).tryRunAll(BY_ID, ids(90, 150), won -> insert(other, won));
    assertThat(second.subList(0, 10)).hasOnlyElementsOfType(Outcome.InProgress.class);
    assertThat(second.subList(10, 60)).allMatch(Outcome::ran);
    db.commit();
    other.commit();
    assertThat(guard.within(db).tryRunAll(BY_ID, ids(0, 150), won -> insert(db, won)))
        .hasOnlyElementsOfType(Outcome.AlreadyDone.class);
    assertThat(payments.count("id >= 0")).isEqualTo(150);
  }

  @Test
  void racingTransactionsAtEveryIsolationPayEachOnce() throws Exception {
    List<String> levels = List.of("READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE");
    for (String level : levels) {
      int first = levels.indexOf(level) * 30;
      try (HikariDataSource pool = payments.pool(4)) {
        pool.setTransactionIsolation("TRANSACTION_" + level);
        pool.setAutoCommit(false);
        inParallel(4, thread -> ids(first, first + 30).forEach(id -> payUntilDone(pool, id)));
      }
    }
    assertThat(payments.count("id >= 0")).isEqualTo(90);
    assertThat(
            payments.count(
                "id IN (SELECT id FROM " + payments.name() + " GROUP BY id HAVING COUNT(*) > 1)"))
        .isZero();
  }

  @Test
  void afterManyCallsOutsideADuplicateInATransactionStillLeavesTheHolderAlone()
      throws SQLException {
    assertThat(pay(guard, db, 0).isDone()).isTrue();
    db.commit();
    assertThat(guard.tryRunAll(BY_ID, ids(2, 302), fresh -> {})).allMatch(Outcome::isDone);

    Outcome<Outcome<String>> holder = guard.tryRun(KEY, () -> pay(guard, db, 1));

    assertThat(holder.orElseThrow()).isInstanceOf(Outcome.InProgress.class);
    assertThat(holder).hasFieldOrPropertyWithValue("confirmed", true);
  }

  @Test
  void aConnectionInAutoCommitIsRefused() throws SQLException {
    try (Connection autoCommit = payments.connect()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> pay(guard, autoCommit, 1))
          .withMessageContaining("auto-commit");
    }
  }

  private void payUntilDone(HikariDataSource pool, int id) {
    for (int tries = 0; tries < 5000; tries++) {
      try (Connection connection = pool.getConnection()) {
        Outcome<String> outcome = pay(guard, connection, id);
        connection.commit();
        if (outcome.isDone()) {
          assertThat(outcome.orElseThrow()).isEqualTo("receipt " + id);
          return;
        }
      } catch (SQLException | RuntimeException e) {
        Throwable cause = e instanceof SQLException ? e : e.getCause();
        assertThat(cause).as(TestTable.trace(e)).hasFieldOrPropertyWithValue("SQLState", "40001");
      }
    }
    throw new AssertionError("payment " + id + " never got done");
  }

  private Outcome<String> pay(RepeatGuard via, Connection connection, int id) throws SQLException {
    return via.within(connection)
        .tryRun(
            BY_ID.keyOf(id),
            Codec.string(),
            () -> {
              insert(connection, List.of(id));
              return "receipt " + id;
            });
  }

  private void insert(Connection connection, List<Integer> ids) throws SQLException {
    Sql.update(
        connection,
        "INSERT INTO " + payments.name() + " VALUES " + Sql.repeat("(?)", ids.size()),
        ids.toArray());
  }

  private static List<Integer> ids(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }
}
