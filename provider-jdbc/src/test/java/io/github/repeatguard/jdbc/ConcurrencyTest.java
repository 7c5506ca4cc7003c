package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static io.github.repeatguard.jdbc.TestTable.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.Store;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;

class ConcurrencyTest {
  @OnEachDatabase
  void noDeadlockReachesThreadsThatFightOverAFewRowsWhileTheyArePurged(Store store)
      throws Exception {
    TestTable table = TestTable.on(store);
    try (JdbcLockProvider one = table.provider();
        JdbcLockProvider two = table.provider();
        JdbcLockProvider three = table.provider()) {
      fight(table, List.of(one, two, three));
    }
  }

  @OnEachDatabase
  void noSerializationFailureReachesThreadsOnASerializablePool(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    try (HikariDataSource pool = table.pool(8)) {
      pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
      pool.setAutoCommit(false);
      JdbcLockProvider.Builder builder = JdbcLockProvider.builder(pool).table(table.name());
      try (JdbcLockProvider one = builder.build();
          JdbcLockProvider two = builder.build()) {
        fight(table, List.of(one, two));
      }
    }
  }

  @OnEachDatabase
  void aRowThatTheDatabaseRefusesFailsNoOtherInItsBatch(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    table.execute(table.dialect().ddl());
    table.execute("ALTER TABLE {table} ADD CONSTRAINT {table}_no CHECK (token <> 'refused')");
    try (JdbcLockProvider provider = table.provider()) {
      inParallel(10, i -> provider.acquire("key" + i, entry("a"), LONG));
      List<CompletableFuture<Boolean>> answers = new ArrayList<>();
      for (int i = 0; i < 10; i++) {
        String next = i == 7 ? "refused" : "b";
        answers.add(TestTable.replaceLater(provider, "key" + i, "a", entry(next)));
      }
      assertThatThrownBy(answers.remove(7)::join).hasCauseInstanceOf(StoreException.class);
      assertThat(answers).allMatch(CompletableFuture::join);
    }
  }

  @OnEachDatabase
  void aRenewalThatWaitedForALockDoesNotReviveAnEntrySeenAsExpired(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    try (JdbcLockProvider holder = JdbcLockProvider.builder(table.url()).maxConnections(1).build();
        JdbcLockProvider reader = table.provider();
        Connection blocker = table.connect();
        Statement statement = blocker.createStatement()) {
      holder.acquire("short", entry("a"), Duration.ofMillis(700));
      blocker.setAutoCommit(false);
      statement.execute("UPDATE " + table.name() + " SET token = 'a'");

      CompletableFuture<Boolean> renewed = TestTable.replaceLater(holder, "short", "a", entry("a"));
      CompletableFuture<Void> unlocked =
          CompletableFuture.runAsync(
              () -> assertThatNoException().isThrownBy(blocker::commit),
              CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));
      await().until(() -> reader.read("short").isEmpty());
      unlocked.join();

      assertThat(renewed.join()).isFalse();
      assertThat(reader.read("short")).isEmpty();
    }
  }

  private static void fight(TestTable table, List<LockProvider> clients) throws Exception {
    int keys = 5;
    AtomicIntegerArray holders = new AtomicIntegerArray(keys);
    AtomicInteger wins = new AtomicInteger();
    clients.get(0).read("key0");
    Database purger = TestTable.database(table.url());
    try {
      inParallel(
          25,
          thread -> {
            LockProvider client = clients.get(thread % clients.size());
            Random random = new Random(thread);
            for (int i = 0; i < 60; i++) {
              int key = random.nextInt(keys);
              String token = thread + "x" + i;
              if (thread == 0) {
                new Purge(purger).step(Purge.EARLIEST);
              } else if (client.acquire("key" + key, entry(token), LONG).token().equals(token)) {
                assertThat(holders.incrementAndGet(key)).isOne();
                assertThat(client.replace("key" + key, token, entry(token + "z"), LONG)).isTrue();
                holders.decrementAndGet(key);
                client.release("key" + key, token + "z");
                wins.incrementAndGet();
              }
            }
          });
    } finally {
      purger.close();
    }
    assertThat(wins).hasValueGreaterThanOrEqualTo(keys);
    assertThat(IntStream.range(0, keys)).allMatch(k -> clients.get(0).read("key" + k).isEmpty());
  }
}
