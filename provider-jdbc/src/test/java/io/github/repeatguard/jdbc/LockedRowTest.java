package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.testsupport.Store;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Somebody else's transaction keeps rows of the table locked. */
class LockedRowTest {
  @OnEachDatabase
  void onlyItsKeySuffersEvenOnASingleConnection(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    List<String> held = JoinTest.keys("held", 0, 20);
    Duration lease = Duration.ofSeconds(3);
    List<Command> stuck = new ArrayList<>();
    try (JdbcLockProvider provider =
            JdbcLockProvider.builder(table.url()).maxConnections(1).build();
        Connection blocker = table.connect()) {
      provider.acquire("held10-locked", entry("a"), LONG);
      held.forEach(key -> provider.acquire(key, entry("a"), lease));
      blocker.setAutoCommit(false);
      lock(blocker, table, "held10-locked");

      for (int round = 0; stuck.isEmpty() || !stuck.get(0).isAnswered(); round++) {
        List<Command> others = new ArrayList<>();
        held.forEach(key -> others.add(Command.replace(key, "a", entry("a"), lease)));
        Command fresh = Command.acquire("new" + round, entry("b"), LONG);
        Command duplicate = Command.acquire("held10-locked", entry("b"), LONG);
        stuck.add(Command.replace("held10-locked", "a", entry("a"), LONG));
        provider.submit(List.of(stuck.get(round), duplicate, fresh), Runnable::run);
        provider.submit(others, Runnable::run);

        assertThat(others).allMatch(renewal -> answered(renewal).applied());
        assertThat(answered(fresh).live()).isEqualTo(entry("b"));
        assertThat(answered(duplicate).live()).isEqualTo(entry("a"));
        Thread.sleep(50);
      }
      assertThatThrownBy(stuck.get(0)::applied).hasMessageContaining("keeps its row locked");
      blocker.rollback();
      assertThat(provider.replace("held10-locked", "a", entry("c"), LONG)).isTrue();
    }
  }

  @OnEachDatabase
  void aReadPassesALockAndWritesOnlyToRetireAnExpiredEntry(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    try (JdbcLockProvider provider = table.provider();
        Connection blocker = table.connect()) {
      provider.acquire("locked", entry("a"), LONG);
      provider.acquire("expired", entry("a"), Duration.ofMillis(1));
      Thread.sleep(10);
      blocker.setAutoCommit(false);
      Sql.execute(blocker, "DELETE FROM " + table.name() + " WHERE entry_key = 'locked'");

      assertThat(provider.read("locked")).contains(entry("a"));
      assertThat(provider.read("absent")).isEmpty();
      assertThat(provider.read("expired")).isEmpty();
      blocker.rollback();
    }
    assertThat(table.count("entry_key = 'absent'")).isZero();
    assertThat(table.count("entry_key = 'expired' AND expires_at > 0")).isZero();
  }

  private static void lock(Connection db, TestTable table, String key) throws Exception {
    Sql.execute(
        db, "SELECT * FROM %s WHERE entry_key = '%s' FOR UPDATE".formatted(table.name(), key));
  }

  private static Command answered(Command command) {
    return command.whenAnswered().toCompletableFuture().join();
  }
}
