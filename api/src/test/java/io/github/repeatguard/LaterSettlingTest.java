package io.github.repeatguard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InDoubt;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.Transactions.End;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Keys that stay held after the action has returned: for its stage, or for its transaction. */
class LaterSettlingTest extends TwoNodes {
  private final CompletableFuture<String> work = new CompletableFuture<>();

  @Test
  void aReturnedStageHoldsTheKeyWithNoThreadParked() {
    assertThat(a.tryRun(KEY, () -> work)).isEqualTo(new Ran<>(work, false));
    world.sleep(LEASE.multipliedBy(3).plusSeconds(1));
    assertThat(world.threads()).isZero();
    assertThat(run(b)).isEqualTo(new InProgress<>());
    work.complete("done");
    world.sleep(MOMENT);
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aStageThatIsAlreadyCompleteSettlesBeforeTheCallReturns() {
    var failed = CompletableFuture.failedStage(new IOException());
    assertThat(a.tryRun(KEY, () -> failed)).isEqualTo(new Ran<>(failed, false));
    work.complete("done");
    assertThat(a.tryRun(KEY, () -> work)).isEqualTo(new Ran<>(work, true));
  }

  @Test
  void anAsyncOutcomeArrivesOnceTheKeyIsSettled() {
    var outcome = a.tryRunAsync(KEY, Codec.string(), () -> work).toCompletableFuture();
    assertThat(b.with(p -> p.withWaitUpTo(ofHours(1))).tryRunAsync(KEY, () -> work))
        .isCompletedWithValue(new InProgress<>());
    assertThat(world.now()).isZero();
    work.complete("done");
    world.sleep(MOMENT);
    assertThat(outcome).isCompletedWithValue(new Ran<>("done", true));
    assertThat(b.tryRunAsync(KEY, Codec.string(), () -> work))
        .isCompletedWithValue(new Replayed<>("done"));
  }

  @Test
  void anAsyncFailureFreesTheKeyAndFailsTheStageWithTheSameObject() {
    IOException failure = new IOException();
    var seen = a.tryRunAsync(KEY, () -> work.thenApply(String::length)).handle((value, e) -> e);
    work.completeExceptionally(failure);
    world.sleep(MOMENT);
    assertThat(seen).isCompletedWithValue(failure);
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void anAsyncActionThatReturnsNullFreesTheKey() {
    var outcome = a.tryRunAsync(KEY, () -> null);
    world.sleep(MOMENT);
    assertThat(outcome).isCompletedExceptionally();
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void aStoreFailureFailsTheStage() {
    linkA.fate = call -> Fate.REFUSED;
    assertThat(a.tryRunAsync(KEY, () -> work).handle((value, e) -> e instanceof StoreException))
        .isCompletedWithValue(true);
  }

  @Test
  void cancellingTheOutcomeFreesNothing() {
    a.tryRunAsync(KEY, () -> work).toCompletableFuture().cancel(true);
    world.sleep(LEASE.multipliedBy(2));
    assertThat(run(b)).isEqualTo(new InProgress<>());
    work.complete("done");
    world.sleep(MOMENT);
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void aTransactionHoldsTheKeyUntilItCommits() {
    inTransaction = true;
    StringBuilder result = new StringBuilder("as returned");
    Codec<StringBuilder> codec = Codec.of(text -> text.toString().getBytes(UTF_8), bytes -> null);
    assertThat(a.tryRun(KEY, codec, () -> result)).isEqualTo(new Ran<>(result, false));
    result.append(" and changed");
    world.sleep(LEASE.multipliedBy(2));
    assertThat(run(b)).isEqualTo(new InProgress<>());
    end(End.COMMITTED);
    assertThat(b.tryRun(KEY, Codec.string(), () -> "x")).isEqualTo(new Replayed<>("as returned"));
  }

  @Test
  void aRollbackFreesTheKey() {
    inTransaction = true;
    run(a);
    end(End.ROLLED_BACK);
    assertThat(run(b).ran()).isTrue();
  }

  @Test
  void aFailedActionWhoseTransactionCommitsIsInDoubt() {
    inTransaction = true;
    assertThatThrownBy(() -> a.tryRun(KEY, throwing(new IOException())));
    assertThat(run(b)).isEqualTo(new InProgress<>());
    end(End.COMMITTED);
    assertThat(run(b)).isEqualTo(new InDoubt<>());
  }

  @Test
  void aKeptFailureSurvivesTheRollback() {
    inTransaction = true;
    assertThatThrownBy(
        () -> a.with(p -> p.withKeepOnFailure(e -> true)).tryRun(KEY, throwing(new IOException())));
    end(End.ROLLED_BACK);
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void anAsyncOutcomeDoesNotWaitForTheTransactionThatMayBeWaitingForIt() {
    inTransaction = true;
    var outcome = a.tryRunAsync(KEY, () -> work);
    work.complete("done");
    world.sleep(MOMENT);
    assertThat(outcome).isCompletedWithValue(new Ran<>("done", false));
    assertThat(run(b)).isEqualTo(new InProgress<>());
    end(End.COMMITTED);
    assertThat(run(b)).isEqualTo(new AlreadyDone<>());
  }

  private void end(End end) {
    onTransactionEnd.forEach(ended -> ended.accept(end));
  }
}
