package io.github.repeatguard.reactive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.util.List;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

class SuspendTest extends OnNetty {
  private final Customer customer = new Customer(app.getBean(Till.class));

  @Test
  void aFailureFreesTheKeyAndASuccessIsReplayedToItsCaller() {
    assertThatThrownBy(() -> result(customer.pay(order, this::fail)))
        .hasMessage("The bank is busy");
    Mono<String> call = customer.pay(order, this::succeed);
    assertThat(result(call.contextWrite(as("ann")))).isEqualTo("run 2");
    assertThat(result(call.contextWrite(as("bob")))).isEqualTo("run 3");
    assertThat(result(call.contextWrite(as("ann")))).isEqualTo("run 2");
  }

  @Test
  void aCancelledCoroutinesWorkFinishesAndCommits() {
    Disposable first = customer.book(order, () -> insert().then(slowly())).subscribe();
    await().until(() -> runs.get() == 1);
    first.dispose();
    assertThat(refusal(customer.book(order, this::succeed))).isInstanceOf(Outcome.InProgress.class);
    gate.complete(null);
    await()
        .ignoreExceptions()
        .until(() -> result(customer.book(order, this::fail)), "run 1"::equals);
    assertThat(rows()).isOne();
  }

  @Test
  void aRollbackUndoesTheWorkAndFreesTheKey() {
    assertThatThrownBy(() -> result(customer.book(order, () -> insert().then(fail()))))
        .hasMessage("The bank is busy");
    assertThat(rows()).isZero();
    assertThat(result(customer.book(order, this::succeed))).isEqualTo("run 2");
  }

  @Test
  void aTimeOutInsideIsAFailure() {
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> result(customer.hang(order))).hasMessageContaining("Timed out");
    }
  }

  @Test
  void aFunctionWithNoResultSkipsItsRepeat() {
    Mono<?> call = customer.ship(order, runs::incrementAndGet);
    result(call.then(call));
    assertThat(runs).hasValue(1);
  }

  @Test
  void aStrategyGetsTheOneArgumentAndAReplayHasTheDeclaredType() {
    List<Slip> first = result(customer.slips(order));
    assertThat(result(customer.slips(order))).isEqualTo(first).isNotSameAs(first);
    assertThat(app.getBean(RepeatGuard.class).inspect(Key.id("till", order))).isPresent();
  }
}
