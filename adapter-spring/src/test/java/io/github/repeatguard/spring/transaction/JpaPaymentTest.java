package io.github.repeatguard.spring.transaction;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.Outcome.InDoubt;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spring.transaction.PaymentService.Payments;
import io.github.repeatguard.spring.transaction.PaymentService.Step;
import io.github.repeatguard.tck.FaultProxy;
import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** A payment through JPA on real databases, with the keys in that database and in Redis. */
class JpaPaymentTest {
  private static final Duration PATIENCE = ofSeconds(100);
  private static final String KILLED = UUID.randomUUID().toString();

  /** One JVM makes a payment in each set-up, and is killed just after those commits. */
  @BeforeAll
  static void createTablesAndKillAWorker() {
    List<String> lines = new ArrayList<>();
    for (Store database : List.of(Store.POSTGRESQL, Store.MARIADB)) {
      sql(database)
          .execute(
              "create table jpa_payments (receipt varchar(40) primary key, request varchar(60), note varchar(60))");
      for (boolean joined : List.of(true, false)) {
        lines.add(KILLED + database + joined + " " + database.url() + " " + redis(joined));
      }
    }
    sql(Store.POSTGRESQL)
        .execute("create table jpa_seats (seat varchar(40) unique deferrable initially deferred)");
    try (ChildJvm worker = ChildJvm.start(PaymentService.class, lines.toArray(String[]::new))) {
      for (int committed = 0; committed < lines.size(); ) {
        committed += worker.nextLine(PATIENCE).equals("committed") ? 1 : 0;
      }
      worker.kill();
    }
  }

  @Nested
  class KeysInPostgres extends Cases {
    KeysInPostgres() {
      super(Store.POSTGRESQL, true);
    }
  }

  @Nested
  class PostgresWithKeysInRedis extends Cases {
    PostgresWithKeysInRedis() {
      super(Store.POSTGRESQL, false);
    }
  }

  @Nested
  class KeysInMariaDb extends Cases {
    KeysInMariaDb() {
      super(Store.MARIADB, true);
    }
  }

  @Nested
  class MariaDbWithKeysInRedis extends Cases {
    MariaDbWithKeysInRedis() {
      super(Store.MARIADB, false);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Cases {
    private final Store database;
    private final boolean joined;
    private FaultProxy proxy;
    private AnnotationConfigApplicationContext context;
    private Payments payments;
    private RepeatGuard guard;
    private TransactionTemplate transaction;
    private String request;

    Cases(Store database, boolean joined) {
      this.database = database;
      this.joined = joined;
    }

    @BeforeAll
    void start() {
      proxy = FaultProxy.to(database.shared().address());
      context = PaymentService.start(database.shared().url(proxy.address()), redis(joined));
      payments = context.getBean(Payments.class);
      guard = context.getBean(RepeatGuard.class);
      transaction = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    }

    @BeforeEach
    void newRequest() {
      request = UUID.randomUUID().toString();
    }

    @AfterAll
    void stop() {
      context.close();
      proxy.close();
    }

    @Test
    void aFlushThatFailsAtTheCommitLetsTheRetryRun() throws Exception {
      assertThatThrownBy(() -> payments.pay(request, "far too long a note", Step.NOTHING))
          .isInstanceOf(RuntimeException.class);
      String receipt = pay(request);
      assertThat(receipts(request)).containsExactly(receipt);
    }

    @Test
    void aCommitWhoseAnswerIsLostNeverPaysTwice() throws Exception {
      // While a pool is filling, the reply that is dropped may be another connection's.
      await()
          .atMost(PATIENCE)
          .until(
              () -> {
                newRequest();
                Future<Void> dropped = proxy.dropReplyWhen(() -> !receipts(request).isEmpty());
                return catchThrowable(() -> pay(request)) != null && dropped.isDone();
              });
      assertPaidOnce(request);
    }

    @Test
    void aKillJustAfterTheCommitNeverPaysTwice() {
      await().atMost(PATIENCE).untilAsserted(() -> assertPaidOnce(KILLED + database + joined));
    }

    @Test
    void aCheckedExceptionFreesTheKeyIfItRollsBackAndLeavesADoubtIfItCommits() {
      Step refused =
          () -> {
            throw new IOException();
          };
      Step timedOut =
          () -> {
            throw new TimeoutException();
          };
      assertThatThrownBy(() -> payments.pay(request, "", refused)).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> payments.pay(request, "", timedOut))
          .isInstanceOf(TimeoutException.class);
      assertInDoubt(request);
      assertThat(receipts(request)).hasSize(1);
    }

    @Test
    void aCommitThatTheDatabaseRefusesLetsTheRetryRun() throws Exception {
      JdbcTemplate seats = new JdbcTemplate(context.getBean(DataSource.class));
      // MariaDB defers no constraint, so there the flush is the last thing that can be refused.
      Step doomed =
          database == Store.POSTGRESQL
              ? () -> seats.update("insert into jpa_seats values (?), (?)", request, request)
              : () -> payments.insert("x".repeat(100), "");
      assertThatThrownBy(() -> payments.pay(request, "", doomed))
          .isInstanceOf(RuntimeException.class);
      String receipt = pay(request);
      assertThat(receipts(request)).containsExactly(receipt);
    }

    @Test
    void anErrorThatTheMethodSwallowsGivesNoReceiptWithoutARow() throws Exception {
      JdbcTemplate sql = new JdbcTemplate(context.getBean(DataSource.class));
      var unused =
          catchThrowable(
              () ->
                  payments.pay(
                      request, "", () -> assertThatThrownBy(() -> sql.execute("select nonsense"))));
      String receipt = pay(request);
      assertThat(receipts(request)).containsExactly(receipt);
    }

    @Test
    void aKeyThatStandsTwiceInOneTransactionRunsOnceAndDropsNothing() {
      List<Boolean> done =
          transaction.execute(
              status ->
                  Stream.of("x", "y", "x", "z")
                      .map(
                          id ->
                              guard
                                  .tryRun(Key.id(request, id), () -> payments.insert(request, id))
                                  .isDone())
                      .toList());
      assertThat(done).containsOnly(true);
      assertThat(receipts(request)).hasSize(3);
    }

    @Test
    void aBatchCommitsOrRollsBackWithItsTransaction() {
      KeyStrategy<String> keys = KeyStrategy.id(request, id -> id);
      Consumer<List<String>> book =
          ids ->
              guard.tryRunAll(
                  keys, ids, fresh -> fresh.forEach(id -> payments.insert(request, id)));
      transaction.executeWithoutResult(status -> book.accept(List.of("x", "y")));
      transaction.executeWithoutResult(
          status -> {
            book.accept(List.of("y", "z"));
            status.setRollbackOnly();
          });
      transaction.executeWithoutResult(status -> book.accept(List.of("y", "z", "z")));
      assertThat(receipts(request)).hasSize(3);
    }

    @Test
    void aTestThatRollsBackGetsAReplayAndLeavesNothing() throws Exception {
      PlatformTransactionManager manager = context.getBean(PlatformTransactionManager.class);
      TransactionStatus test = manager.getTransaction(TransactionDefinition.withDefaults());
      String first;
      try {
        first = pay(request);
        assertThat(pay(request)).isEqualTo(first);
      } finally {
        manager.rollback(test);
      }
      assertThat(pay(request)).isNotEqualTo(first);
    }

    private void assertPaidOnce(String paid) throws Exception {
      if (joined) {
        String receipt = pay(paid);
        assertThat(receipts(paid)).containsExactly(receipt);
      } else {
        assertInDoubt(paid);
        assertThat(receipts(paid)).hasSize(1);
      }
    }

    private void assertInDoubt(String paid) {
      assertThatThrownBy(() -> pay(paid))
          .isInstanceOfSatisfying(
              RepeatException.class, e -> assertThat(e.outcome()).isEqualTo(new InDoubt<>()));
    }

    private String pay(String paid) throws Exception {
      return payments.pay(paid, "", Step.NOTHING);
    }

    private List<String> receipts(String paid) {
      return sql(database)
          .queryForList("select receipt from jpa_payments where request = ?", String.class, paid);
    }
  }

  private static JdbcTemplate sql(Store database) {
    return new JdbcTemplate(new DriverManagerDataSource(database.url()));
  }

  private static String redis(boolean joined) {
    return joined ? "" : Store.REDIS.url();
  }
}
