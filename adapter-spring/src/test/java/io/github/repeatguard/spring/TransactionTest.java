package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.assertRepeat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Outcome.InDoubt;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.VoidAction;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Keys that are written in the transaction. A subclass runs the same cases with that off. */
class TransactionTest {
  private static AnnotationConfigApplicationContext context;
  private static RepeatGuard guard;
  private static Orders orders;
  private static FlakyTransactions manager;

  boolean joined = true;

  private final String id = UUID.randomUUID().toString();
  private final Key key = Key.id("order", id);

  /** Loses the database's answer to a commit or a rollback, when told to. */
  @SuppressWarnings("serial") // never serialized
  static class FlakyTransactions extends DataSourceTransactionManager {
    final AtomicBoolean loseAnswer = new AtomicBoolean();

    FlakyTransactions(DataSource database) {
      super(database);
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
      super.doCommit(status);
      answer();
    }

    @Override
    protected void doRollback(DefaultTransactionStatus status) {
      super.doRollback(status);
      answer();
    }

    private void answer() {
      if (loseAnswer.getAndSet(false)) {
        throw new TransactionSystemException("connection lost");
      }
    }
  }

  static class ById implements KeyStrategy<Object[]> {
    @Override
    public Key keyOf(Object[] arguments) {
      return Key.id("order", arguments[0]);
    }
  }

  static class Orders {
    private final JdbcTemplate database;

    Orders(DataSource dataSource) {
      database = new JdbcTemplate(dataSource);
      database.execute("create table orders (id varchar(40))");
    }

    @Transactional(noRollbackFor = IOException.class, rollbackFor = Exception.class)
    @RepeatGuarded(keyStrategy = ById.class)
    public void place(String id, Callable<?> then) throws Exception {
      insert(id);
      then.call();
    }

    @Transactional
    @RepeatGuarded(keyStrategy = ById.class)
    public CompletableFuture<String> placeLater(String id, CompletableFuture<String> result) {
      insert(id);
      return result;
    }

    @Async
    @Transactional(rollbackFor = Exception.class)
    @RepeatGuarded(keyStrategy = ById.class)
    public CompletableFuture<String> placeAsync(String id, Callable<String> then) throws Exception {
      insert(id);
      return CompletableFuture.completedFuture(then.call());
    }

    public void insert(String id) {
      database.update("insert into orders values (?)", id);
    }

    public int count(String id) {
      return database.queryForObject("select count(*) from orders where id = ?", int.class, id);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAsync
  @EnableTransactionManagement
  @Import({Orders.class, FlakyTransactions.class})
  static class Application {
    @Bean
    HikariDataSource dataSource() {
      return Contexts.pool(Contexts.newDatabase(), 2);
    }
  }

  @BeforeEach
  void startOnce() {
    if (context != null) {
      return;
    }
    context = new AnnotationConfigApplicationContext();
    TestPropertyValues.of("repeatguard.provider=jdbc", "repeatguard.jdbc.join=" + joined)
        .applyTo(context);
    context.register(Application.class, RepeatGuardAutoConfiguration.class);
    context.refresh();
    guard = context.getBean(RepeatGuard.class);
    orders = context.getBean(Orders.class);
    manager = context.getBean(FlakyTransactions.class);
  }

  @AfterAll
  static void stop() {
    context.close();
    context = null;
  }

  @Test
  void theKeyIsRunningUntilTheCommitAndDoneAfterIt() throws Exception {
    List<String> atCommit = new ArrayList<>();
    orders.place(id, () -> beforeCommit(() -> atCommit.add(state())));
    assertThat(atCommit).containsExactly("running");
    assertThat(state()).isEqualTo("done");
    assertRepeat(() -> orders.place(id, () -> null));
    assertThat(orders.count(id)).isOne();
  }

  @Test
  void anAnnotatedMethodThatJoinsWritesNoLeaseEntry() throws Exception {
    guard.ping();
    JdbcTemplate database = new JdbcTemplate(context.getBean(DataSource.class));
    String leases = "select entry_key from repeatguard_entries where entry_key like '%:lease:%'";
    List<String> before = database.queryForList(leases, String.class);
    orders.place(id, () -> null);
    assertThat(before.containsAll(database.queryForList(leases, String.class))).isEqualTo(joined);
  }

  @Test
  void aCommitThatFailsAfterTheMethodReturnedFreesTheKey() throws Exception {
    Runnable violation =
        () -> {
          throw new IllegalStateException("constraint");
        };
    assertThatThrownBy(() -> orders.place(id, () -> beforeCommit(violation)))
        .hasMessage("constraint");
    orders.place(id, () -> null);
    assertThat(orders.count(id)).isOne();
  }

  @Test
  void aFailureThatCommitsLeavesTheKeyInDoubt() {
    Callable<?> failing =
        () -> {
          throw new IOException();
        };
    assertThatThrownBy(() -> orders.place(id, failing)).isInstanceOf(IOException.class);
    assertRepeat(() -> orders.place(id, () -> null));
    assertThat(orders.count(id)).isOne();
    assertThat(state()).isEqualTo("in_doubt");
  }

  @Test
  void aFutureThatHasAlreadyFailedRollsBackAsItDoesUnguarded() {
    assertThat(orders.placeLater(id, CompletableFuture.failedFuture(new IllegalStateException())))
        .isCompletedExceptionally();
    assertThat(orders.count(id)).isZero();
    assertThat(state()).isEqualTo("free");
  }

  @Test
  void anAsyncMethodHoldsItsKeyUntilItsOwnTransactionCommits() throws Exception {
    CompletableFuture<String> go = new CompletableFuture<>();
    CompletableFuture<String> first = orders.placeAsync(id, go::get);
    await().until(() -> state().equals("running"));
    assertThatThrownBy(orders.placeAsync(id, () -> "again")::get)
        .hasCauseInstanceOf(RepeatException.class);
    go.complete("placed");
    assertThat(first.get()).isEqualTo("placed");
    await().until(() -> state().equals("done"));
    assertThat(orders.count(id)).isOne();
  }

  @Test
  void aMessageIsHandledAgainAfterItsTransactionRolledBack() {
    inTransaction(
        status -> {
          assertThat(handle()).isEqualTo(new Outcome.Ran<Void>(null, false));
          status.setRollbackOnly();
        });
    inTransaction(status -> assertThat(handle().ran()).isTrue());
    inTransaction(status -> assertThat(handle()).isInstanceOf(Outcome.AlreadyDone.class));
    assertThat(orders.count(id)).isOne();
  }

  @Test
  void aNewTransactionSettlesItsOwnKeysAndNotThoseOfTheSuspendedOne() {
    Key outer = Key.id("outer", id);
    inTransaction(
        status -> {
          guard.tryRun(outer, () -> {});
          inTransaction(TransactionDefinition.PROPAGATION_REQUIRES_NEW, inner -> handle());
          assertThat(state()).isEqualTo("done");
          assertThat(stateOf(outer)).isEqualTo("running");
          status.setRollbackOnly();
        });
    assertThat(state()).isEqualTo("done");
    assertThat(stateOf(outer)).isEqualTo("free");
  }

  @Test
  void workOutsideTheTransactionIsSettledAtOnce() {
    inTransaction(
        status -> {
          inTransaction(TransactionDefinition.PROPAGATION_NOT_SUPPORTED, none -> handle());
          status.setRollbackOnly();
        });
    assertThat(state()).isEqualTo("done");
  }

  @Test
  void aRollbackToASavepointFreesOnlyTheKeysTakenSince() {
    Key earlier = Key.id("earlier", id);
    inTransaction(
        status -> {
          inTransaction(
              TransactionDefinition.PROPAGATION_NESTED, nested -> guard.tryRun(earlier, () -> {}));
          inTransaction(
              TransactionDefinition.PROPAGATION_NESTED,
              nested -> {
                handle();
                nested.setRollbackOnly();
              });
        });
    assertThat(stateOf(earlier)).isEqualTo("done");
    assertThat(state()).isEqualTo("free");
  }

  @Test
  void workThatWasRolledBackToASavepointMayRunAgainInTheSameTransaction() {
    inTransaction(
        status -> {
          Object savepoint = status.createSavepoint();
          handle();
          status.rollbackToSavepoint(savepoint);
          assertThat(handle().ran()).isTrue();
        });
    assertThat(state()).isEqualTo("done");
    assertThat(orders.count(id)).isOne();
  }

  @Test
  void callsFromCommitCallbacksAreSettledAndLeaveNothingOnTheThread() {
    Key last = Key.id("last", id);
    inTransaction(
        status ->
            TransactionSynchronizationManager.registerSynchronization(
                new TransactionSynchronization() {
                  @Override
                  public void afterCommit() {
                    guard.tryRun(key, () -> {});
                  }

                  @Override
                  public void afterCompletion(int outcome) {
                    guard.tryRun(last, () -> {});
                  }
                }));
    assertThat(List.of(state(), stateOf(last))).containsOnly("done");
    assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
  }

  @Test
  void aCommitWhoseAnswerIsLostIsDoneIfTheKeyWasInItAndOtherwiseInDoubt() {
    manager.loseAnswer.set(true);
    assertThatThrownBy(() -> inTransaction(status -> handle())).hasMessage("connection lost");
    assertThat(state()).isEqualTo(joined ? "done" : "in_doubt");
  }

  @Test
  void aKeyThatAlsoTakesALeaseStillCommitsWithTheWork() {
    RepeatGuard careful = guard.with(p -> p.withAtMostOnce(true));
    Consumer<TransactionStatus> work =
        status -> careful.tryRun(key, Codec.string(), () -> "receipt");
    manager.loseAnswer.set(true);
    assertThatThrownBy(() -> inTransaction(work)).hasMessage("connection lost");
    assertThat(guard.tryRun(key, Codec.string(), () -> "again"))
        .isEqualTo(joined ? new Replayed<>("receipt") : new InDoubt<>());
  }

  @Test
  void aRollbackLeavesADoubtUnderAtMostOnceAndAKeptFailureDone() {
    Key kept = Key.id("kept", id);
    inTransaction(
        status -> {
          guard.with(p -> p.withAtMostOnce(true)).tryRun(key, () -> {});
          assertThatThrownBy(
              () -> guard.with(p -> p.withKeepOnFailure(e -> true)).tryRun(kept, this::decline));
          status.setRollbackOnly();
        });
    assertThat(List.of(state(), stateOf(kept))).containsExactly("in_doubt", "done");
  }

  @Test
  void aDeliberateRefusalFreesTheKeyAlthoughItCommits() {
    RepeatGuard declining = guard.with(p -> p.withFreeOnFailure(IOException.class::isInstance));
    inTransaction(status -> assertThatThrownBy(() -> declining.tryRun(key, this::decline)));
    assertThat(state()).isEqualTo("free");
  }

  @Test
  void aSecondCallInOneTransactionIsAReplayAndOneFromInsideTheActionIsNot() {
    inTransaction(
        status -> {
          guard.tryRun(key, Codec.string(), () -> handle().toString());
          assertThat(guard.tryRun(key, Codec.string(), () -> "again"))
              .isEqualTo(new Replayed<>("InProgress[]"));
          inTransaction(
              TransactionDefinition.PROPAGATION_REQUIRES_NEW,
              other -> assertThat(handle()).isEqualTo(new InProgress<>()));
        });
  }

  @Test
  void anActionThatCommitsWorkAndThenFailsIsInDoubtUnlessNothingWasWritten() {
    Function<Runnable, VoidAction<IOException>> commitThenFail =
        work ->
            () -> {
              inTransaction(status -> work.run());
              decline();
            };
    assertThatThrownBy(() -> guard.tryRun(key, commitThenFail.apply(() -> orders.count(id))));
    assertThat(state()).isEqualTo("free");
    assertThatThrownBy(() -> guard.tryRun(key, commitThenFail.apply(() -> orders.insert(id))));
    assertThat(state()).isEqualTo("in_doubt");
  }

  @Test
  void aStageThatOutlastsTheCommitIsNotDoneBeforeItEnds() {
    CompletableFuture<String> work = new CompletableFuture<>();
    Key undeclared = Key.id("undeclared", id);
    CompletableFuture<String> result = orders.placeLater(id, work);
    inTransaction(status -> guard.tryRun(undeclared, () -> work));
    assertThat(state()).isEqualTo("running");
    assertThat(stateOf(undeclared)).isEqualTo(joined ? "in_doubt" : "running");
    work.complete("shipped");
    assertThat(result.join()).isEqualTo("shipped");
    await().until(() -> state().equals("done") && stateOf(undeclared).equals("done"));
  }

  private void decline() throws IOException {
    throw new IOException("declined");
  }

  @Test
  void aRollbackWhoseAnswerIsLostFreesTheKey() {
    manager.loseAnswer.set(true);
    Consumer<TransactionStatus> work =
        status -> {
          handle();
          status.setRollbackOnly();
        };
    assertThatThrownBy(() -> inTransaction(work)).hasMessage("connection lost");
    assertThat(state()).isEqualTo("free");
  }

  @Test
  void theGuardAnswersWhileTheApplicationHoldsEveryConnection() throws SQLException {
    DataSource pool = context.getBean(DataSource.class);
    try (Connection one = pool.getConnection();
        Connection two = pool.getConnection()) {
      assertThat(one).isNotSameAs(two);
      assertThat(guard.tryRun(key, () -> "ran")).isEqualTo(new Outcome.Ran<>("ran", true));
    }
  }

  private Outcome<Void> handle() {
    return guard.tryRun(key, () -> orders.insert(id));
  }

  private String state() {
    return stateOf(key);
  }

  private static String stateOf(Key key) {
    return guard
        .inspect(key)
        .map(status -> status.state().name().toLowerCase(Locale.ROOT))
        .orElse("free");
  }

  private static Void beforeCommit(Runnable callback) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            callback.run();
          }
        });
    return null;
  }

  private static void inTransaction(Consumer<TransactionStatus> work) {
    inTransaction(TransactionDefinition.PROPAGATION_REQUIRED, work);
  }

  private static void inTransaction(int propagation, Consumer<TransactionStatus> work) {
    TransactionTemplate template = new TransactionTemplate(manager);
    template.setPropagationBehavior(propagation);
    template.executeWithoutResult(work);
  }
}
