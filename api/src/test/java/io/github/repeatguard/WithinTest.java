package io.github.repeatguard;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InDoubt;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.Outcome.Replayed;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Keys in a caller's transaction, on a fake clock. The JDBC provider's tests use real databases.
 */
class WithinTest extends TwoNodes {
  private final FakeDatabase database = new FakeDatabase(store, world);
  private final RepeatGuard guard =
      RepeatGuard.builder().provider(database.client(database)).build(nodeA);
  private final RepeatGuard other =
      RepeatGuard.builder().provider(database.client(database)).build(nodeB);
  private final FakeDatabase.Transaction transaction = database.begin();
  private final RepeatGuard within = guard.within(transaction.connection);

  @Test
  void aQuickActionWithNoResultCostsOneStatement() {
    assertThat(run(within)).isEqualTo(new Ran<>(1, false));
    assertThat(transaction.statements).isOne();
    assertThat(run(within)).isEqualTo(new AlreadyDone<>());
    assertThat(run(other)).isEqualTo(new InProgress<>());
    assertThat(other.inspect(KEY).orElseThrow().running()).isTrue();
    assertThatThrownBy(() -> other.forceRelease(KEY)).hasMessageContaining("open transaction");
    transaction.commit();
    assertThat(run(other)).isEqualTo(new AlreadyDone<>());
  }

  @Test
  void theWindowCountsFromTheEndOfASlowAction() {
    within.tryRun(KEY, () -> world.sleep(ofHours(1)));
    transaction.commit();
    world.sleep(ofSeconds(5));
    assertThat(run(other)).isEqualTo(new AlreadyDone<>());
    world.sleep(ofSeconds(1));
    assertThat(run(other).ran()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWindowOfZeroHoldsTheKeyUntilTheTransactionEnds(boolean withLease) {
    run(within.with(p -> p.withWindow(Duration.ZERO).withAtMostOnce(withLease)));
    world.sleep(ofSeconds(1));
    assertThat(run(other)).isEqualTo(new InProgress<>());
    transaction.commit();
    assertThat(run(other).ran()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void atMostOnceIsDoneByACommitAndInDoubtByARollback(boolean commit) {
    RepeatGuard once = within.with(p -> p.withAtMostOnce(true));
    once.tryRun(KEY, Codec.string(), () -> "receipt");
    assertThat(once.tryRun(KEY, Codec.string(), () -> "again"))
        .isEqualTo(new Replayed<>("receipt"));
    assertThat(run(other)).isEqualTo(new InProgress<>());
    end(commit);
    assertThat(other.tryRun(KEY, Codec.string(), () -> "again"))
        .isEqualTo(commit ? new Replayed<>("receipt") : new InDoubt<>());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStageIsDoneOnceItHasEndedAndItsTransactionHasCommitted(boolean commit) {
    CompletableFuture<String> work = new CompletableFuture<>();
    var outcome = within.tryRunAsync(KEY, () -> work);
    end(commit);
    world.sleep(LEASE.multipliedBy(2));
    assertThat(run(other)).isEqualTo(new InProgress<>());
    work.complete("shipped");
    world.sleep(MOMENT);
    assertThat(outcome).isCompletedWithValue(new Ran<>("shipped", false));
    assertThat(run(other)).isEqualTo(commit ? new AlreadyDone<>() : new Ran<>(1, true));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aClaimCommitsOrRollsBackWithTheTransaction(boolean commit) {
    assertThat(claim(within).complete().confirmed()).isFalse();
    end(commit);
    assertThat(run(other).ran()).isEqualTo(!commit);
  }

  @Test
  void aTransactionWaitsForAnotherInFullAndForALeaseOnlyHalfAsLongAsThatLasts() {
    RepeatGuard patient = within.with(p -> p.withWaitUpTo(ofHours(1)));
    Key leased = Key.of("leased");
    other.tryAcquire(leased);
    assertThat(patient.tryRun(leased, () -> 1)).isEqualTo(new InProgress<>());
    assertThat(Duration.ofNanos(world.now())).isEqualTo(LEASE.dividedBy(2));

    FakeDatabase.Transaction rival = database.begin();
    run(other.within(rival.connection));
    world.after(LEASE.multipliedBy(2), rival::rollback);
    assertThat(run(patient).ran()).isTrue();
  }

  @Test
  void whatCannotJoinIsRefusedWithTheReason() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> a.within(transaction.connection))
        .withMessageContaining("repeatguard-provider-jdbc");
    assertThatThrownBy(() -> within.tryAcquireAsync(KEY)).hasMessageContaining("never blocks");
    assertThatThrownBy(() -> within.formTokens(LEASE)).hasMessageContaining("form token");
  }

  private void end(boolean commit) {
    if (commit) {
      transaction.commit();
    }
    transaction.rollback();
  }
}
