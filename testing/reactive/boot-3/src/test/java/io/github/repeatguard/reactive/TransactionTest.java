package io.github.repeatguard.reactive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class TransactionTest extends OnNetty {
  private final TransactionalOperator transaction = app.getBean(TransactionalOperator.class);

  private Mono<String> sell() {
    return insert().then(succeed());
  }

  /** The database takes the rows, and refuses the commit. */
  private Mono<String> sellTwice() {
    return sql("INSERT INTO sales VALUES ('%1$s', '%1$s'), ('%1$s', '%1$s')".formatted(order))
        .then(succeed());
  }

  @Test
  void aRollbackFreesTheKeyAndACommitMakesItDone() {
    assertThatThrownBy(() -> result(shop.book(order, () -> insert().then(fail()))))
        .hasMessage("The bank is busy");
    assertThat(result(shop.book(order, this::sell))).isEqualTo("run 2");
    assertThat(result(shop.book(order, this::sell))).isEqualTo("run 2");
    assertThat(rows()).isOne();
  }

  @Test
  void aCommitThatTheDatabaseRefusesFreesTheKey() {
    assertThatThrownBy(() -> result(shop.book(order, this::sellTwice)))
        .hasStackTraceContaining("duplicate key");
    assertThatThrownBy(() -> result(shop.pay(order, () -> shop.writing(this::sellTwice))))
        .hasStackTraceContaining("duplicate key");
    assertThatThrownBy(() -> result(transaction.transactional(shop.pay(order, this::sellTwice))))
        .hasStackTraceContaining("duplicate key");
    assertThat(result(shop.book(order, this::sell))).isEqualTo("run 4");
    assertThat(result(shop.pay(order, this::succeed))).isEqualTo("run 5");
  }

  @Test
  void aCommitWhoseAnswerIsLostLeavesADoubt() {
    Shop.Work work =
        () ->
            sell()
                .doOnNext(
                    run -> {
                      var unused = TO_DATABASE.dropNextReply();
                    });
    assertThatThrownBy(() -> result(shop.book(order, work))).isNotInstanceOf(RepeatException.class);
    await().ignoreExceptions().until(() -> rows() == 1);
    assertThat(refusal(shop.book(order, this::sell))).isInstanceOf(Outcome.InDoubt.class);
  }

  @Test
  void nothingCommitsOrRunsUnlessTheStoreHasHeardOfIt() {
    Shop.Work work = () -> insert().then(slowly());
    CompletableFuture<String> around = shop.book(order, work).toFuture();
    CompletableFuture<String> inside = shop.pay(order, () -> shop.writing(work)).toFuture();
    await().until(() -> runs.get() == 2);
    TO_STORE.refuse();
    try {
      gate.complete(null);
      for (var call : List.of(around, inside, shop.pay(order + 2, work).toFuture())) {
        assertThatThrownBy(call::join).hasCauseInstanceOf(StoreException.class);
      }
    } finally {
      TO_STORE.restore();
      await()
          .ignoreExceptions()
          .until(() -> result(shop.charge(UUID.randomUUID().toString(), 1)) != null);
    }
    assertThat(rows()).isZero();
    assertThat(runs).hasValue(2);
  }

  @Test
  void aFailureThatCommitsAllTheSameLeavesADoubt() {
    assertThatThrownBy(() -> result(shop.bookAnyway(order, () -> insert().then(fail()))))
        .hasMessage("The bank is busy");
    assertThat(refusal(shop.bookAnyway(order, this::sell))).isInstanceOf(Outcome.InDoubt.class);
    assertThat(rows()).isOne();
  }

  @Test
  void theKeyIsSettledWhenTheCallersTransactionEnds() {
    Mono<String> call = shop.pay(order, this::sell);
    CompletableFuture<String> undone =
        transaction.transactional(call.then(slowly()).then(fail())).toFuture();
    await().until(() -> runs.get() == 2);
    assertThat(refusal(call)).isInstanceOf(Outcome.InProgress.class);
    gate.complete(null);
    assertThatThrownBy(undone::join).hasMessageContaining("The bank is busy");
    assertThat(result(transaction.transactional(call))).isEqualTo("run 4");
    assertThat(result(call)).isEqualTo("run 4");
    assertThat(rows()).isOne();
  }

  @Test
  void aRollbackToASavepointFreesOnlyTheKeysTakenSince() {
    TransactionalOperator nested =
        TransactionalOperator.create(
            app.getBean(ReactiveTransactionManager.class),
            new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_NESTED));
    Mono<String> kept = shop.pay(order, this::sell);
    Mono<String> undone = shop.pay(order + 2, this::sell);
    Mono<String> both =
        kept.then(nested.transactional(undone.then(fail())).onErrorReturn("went on"));
    assertThat(result(transaction.transactional(both))).isEqualTo("went on");
    assertThat(rows()).isOne();
    assertThat(result(kept)).isEqualTo("run 1");
    assertThat(result(undone)).isEqualTo("run 4");
    assertThat(rows()).isEqualTo(2);
  }

  @Test
  void aFailureAfterACommitInsideTheMethodLeavesADoubt() {
    Shop.Work work = () -> transaction.transactional(insert()).then(fail());
    assertThatThrownBy(() -> result(shop.pay(order, work))).hasMessage("The bank is busy");
    assertThat(refusal(shop.pay(order, work))).isInstanceOf(Outcome.InDoubt.class);
    assertThat(rows()).isOne();
  }

  @Test
  void transactionsThatCommitAtOnceDoNotDisturbEachOther() {
    Shop.Work work =
        () -> Flux.range(0, 5).flatMap(i -> shop.writing(this::sell)).then(Mono.just("all"));
    assertThat(result(shop.pay(order, work))).isEqualTo("all");
    assertThat(result(shop.pay(order, work))).isEqualTo("all");
    assertThat(rows()).isEqualTo(5);
  }

  @Test
  void aCommitOfNothingLeavesNoDoubt() {
    Shop.Work read = () -> sql("SELECT 1").thenReturn("read");
    Shop.Work work = () -> shop.reading(read).then(shop.writing(read)).then(fail());
    assertThatThrownBy(() -> result(shop.pay(order, work))).hasMessage("The bank is busy");
    assertThat(result(shop.pay(order, this::succeed))).isEqualTo("run 2");
  }

  @Test
  void aCancellationDoesNotRollBackTheMethodsOwnTransaction() {
    Disposable first = shop.book(order, () -> insert().then(slowly())).subscribe();
    await().until(() -> runs.get() == 1);
    first.dispose();
    gate.complete(null);
    await().ignoreExceptions().until(() -> result(shop.book(order, this::sell)), "run 1"::equals);
    assertThat(rows()).isOne();
  }

  @Test
  void aCallersTransactionThatIsCancelledUndoesAllTheWork() {
    Shop.Work work = () -> insert().then(slowly()).delayUntil(run -> insert());
    Disposable first = transaction.transactional(shop.pay(order, work)).subscribe();
    await().until(() -> runs.get() == 1);
    first.dispose();
    assertThat(refusal(shop.pay(order, this::sell))).isInstanceOf(Outcome.InProgress.class);
    gate.complete(null);
    await().ignoreExceptions().until(() -> result(shop.pay(order, this::sell)), "run 2"::equals);
    assertThat(rows()).isOne();
  }

  @Test
  void eachRetryHasItsOwnTransactionAndNoneFollowsOneThatCommitted() {
    assertThat(
            result(
                shop.bookRetried(order, () -> insert().then(runs.get() < 2 ? fail() : succeed()))))
        .isEqualTo("run 3");
    assertThat(rows()).isOne();
    Shop.Work commits = () -> insert().then(Mono.error(new UnsupportedOperationException()));
    assertThat(refusal(shop.bookRetried(order + 2, commits))).isInstanceOf(Outcome.InDoubt.class);
    assertThat(rows()).isEqualTo(2);
  }

  @Test
  void anAspectThatSubscribesAgainDoesNotGetPastTheGuard() {
    assertThat(result(shop.bookWithAspect(order, this::sell))).isEqualTo("run 1");
    assertThat(refusal(shop.bookWithAspect(order, this::sell)))
        .isInstanceOf(Outcome.AlreadyDone.class);
    assertThat(rows()).isOne();
  }

  @Test
  void anAttemptAfterATimeOutWaitsForTheOneThatWasRolledBack() {
    CompletableFuture<Boolean> timeOut = new CompletableFuture<>();
    Impatient.timeOut = Mono.fromFuture(timeOut);
    CompletableFuture<String> call =
        shop.bookWithAspect(order, () -> insert().then(slowly())).toFuture();
    await().until(() -> runs.get() == 1);
    Impatient.timeOut = Mono.never();
    timeOut.complete(true);
    await().during(Duration.ofMillis(200)).until(() -> runs.get() == 1);
    gate.complete(null);
    assertThat(call.join()).isEqualTo("run 2");
    assertThat(rows()).isOne();
  }
}
