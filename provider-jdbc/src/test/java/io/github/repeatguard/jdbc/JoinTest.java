package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.OpenTransaction.begin;
import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static io.github.repeatguard.jdbc.TestTable.inParallel;
import static io.github.repeatguard.spi.JoinableLockProvider.UNCOMMITTED;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.testsupport.Store;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the TCK's rules for joining leave open: each database's own traps, and the costs. */
class JoinTest {
  private static final Duration BRIEF = Duration.ofMillis(1);
  private static final List<Integer> LEVELS =
      List.of(TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ, TRANSACTION_SERIALIZABLE);

  @OnEachDatabase
  void aDuplicateOfAnOpenTransactionKeepsItsOwnWorkAndItsSettings(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    try (JdbcLockProvider provider = table.provider()) {
      for (int level : LEVELS) {
        stopReadingFirst(provider, table);
        String key = "key" + level;
        try (OpenTransaction first = begin(provider, table.connect(), level);
            OpenTransaction second = begin(provider, table.connect(), level)) {
          String timeout = lockTimeout(store, second.db());
          assertThat(first.acquire(key, "a")).isEqualTo(entry("a"));
          assertThat(second.acquireAll(List.of(key + "x", key + "y"), "b"))
              .containsOnly(entry("b"));

          assertThat(second.acquire(key, "b")).isEqualTo(UNCOMMITTED);
          assertThat(provider.acquire(key, entry("c"), LONG)).isEqualTo(UNCOMMITTED);
          assertThat(provider.isUncommitted(key)).isTrue();
          assertThat(lockTimeout(store, second.db())).isEqualTo(timeout);
          second.db().commit();
          first.db().commit();
        }
        assertThat(provider.read(key)).contains(entry("a"));
        assertThat(provider.read(key + "x")).contains(entry("b"));
      }
    }
  }

  @OnEachDatabase
  void anExpiredEntryIsLiveForItsOwnTransactionAndFreeForTheNextOnThatConnection(Store store)
      throws Exception {
    TestTable table = TestTable.on(store);
    try (JdbcLockProvider provider = table.provider();
        OpenTransaction tx = begin(provider, table.connect())) {
      for (String token : List.of("a", "b", "c")) {
        assertThat(tx.acquire("key", token, BRIEF)).isEqualTo(entry(token));
        stopReadingFirst(provider, table);
        Thread.sleep(10);
        assertThat(tx.acquire("key", "again")).isEqualTo(entry(token));
        assertThat(tx.send(Command.read("key")).live()).isEqualTo(entry(token));
        assertThat(provider.acquire("key", entry("outside"), LONG)).isEqualTo(UNCOMMITTED);
        tx.db().commit();
        stopReadingFirst(provider, table);
      }
    }
  }

  @OnEachDatabase
  void aKeyThatWasContendedIsFreeAfterARollbackToASavepoint(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    try (JdbcLockProvider provider = table.provider();
        Connection db = table.connect();
        OpenTransaction tx = begin(provider, db, table.isolationForSavepoints(db));
        OpenTransaction rival = begin(provider, table.connect())) {
      tx.acquire("a-kept", "a");
      Savepoint savepoint = tx.db().setSavepoint();
      tx.acquire("key", "a");
      assertThat(rival.acquire("key", "b")).isEqualTo(UNCOMMITTED);
      assertThat(provider.acquire("key", entry("c"), LONG)).isEqualTo(UNCOMMITTED);
      tx.db().rollback(savepoint);

      assertThat(provider.acquire("key0", entry("c"), LONG)).isEqualTo(entry("c"));
      assertThat(rival.acquire("key", "b")).isEqualTo(entry("b"));
    }
  }

  @OnEachDatabase
  void aTransactionTakesFiftyThousandKeysAndDuplicatesStillDoNotWait(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    try (JdbcLockProvider provider = table.provider();
        OpenTransaction large = begin(provider, table.connect());
        OpenTransaction other = begin(provider, table.connect())) {
      for (String key : keys("single", 0, 200)) {
        assertThat(large.acquire(key, "a")).isEqualTo(entry("a"));
      }
      assertThat(large.acquireAll(keys("many", 0, 50_000), "a")).containsOnly(entry("a"));
      if (store == Store.POSTGRESQL) {
        String locks = "SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()";
        assertThat(Integer.parseInt(Sql.text(large.db(), locks))).isLessThan(64);
      }

      for (String key : List.of("single0", "single199", "many49999")) {
        assertThat(other.acquire(key, "b")).isEqualTo(UNCOMMITTED);
        assertThat(provider.acquire(key, entry("c"), LONG)).isEqualTo(UNCOMMITTED);
        assertThat(provider.isUncommitted(key)).isTrue();
      }
      assertThat(provider.isUncommitted("free")).isFalse();
      assertThat(other.acquire("free", "b")).isEqualTo(entry("b"));
      List<Entry> overlap = other.acquireAll(keys("many", 49_950, 50_050), "b");
      assertThat(overlap.subList(0, 50)).containsOnly(UNCOMMITTED);
      assertThat(overlap.subList(50, 100)).containsOnly(entry("b"));
      large.db().commit();
    }
    assertThat(table.count("token = 'a'")).isEqualTo(50_200);
  }

  @OnEachDatabase
  void ofTransactionsThatRaceForOverlappingBatchesOneWinsEachKey(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    int count = 600;
    AtomicIntegerArray wins = new AtomicIntegerArray(count);
    try (JdbcLockProvider provider = table.provider();
        HikariDataSource pool = table.pool(4)) {
      for (int i = 0; i < count; i += 7) {
        provider.acquire("key" + i, entry("expired"), BRIEF);
      }
      Thread.sleep(10);
      inParallel(
          4,
          thread -> {
            for (int from = 0, size = List.of(1, 3, 20, 50).get(thread);
                from < count;
                from += size) {
              try (OpenTransaction tx = begin(provider, pool.getConnection())) {
                List<Entry> live = tx.acquireAll(keys("key", from, from + size), "t" + thread);
                tx.db().commit();
                for (int i = 0; i < size; i++) {
                  wins.addAndGet(from + i, live.get(i).equals(entry("t" + thread)) ? 1 : 0);
                }
              } catch (SQLException e) {
                throw new AssertionError(e);
              }
            }
          });
    }
    assertThat(IntStream.range(0, count).map(wins::get)).containsOnly(1);
  }

  @OnEachDatabase
  void theCallersTransactionsMayHoldEveryConnectionOfABorrowedPool(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    try (HikariDataSource pool = table.pool(2);
        JdbcLockProvider provider = JdbcLockProvider.builder(pool).table(table.name()).build()) {
      provider.acquire("done", entry("a"), LONG);
      provider.acquire("expired", entry("a"), BRIEF);
      try (OpenTransaction first = begin(provider, pool.getConnection());
          OpenTransaction second = begin(provider, pool.getConnection())) {
        assertThat(first.acquire("key", "a")).isEqualTo(entry("a"));
        assertThat(second.acquire("key", "b")).isEqualTo(UNCOMMITTED);
        assertThat(second.acquire("done", "b")).isEqualTo(entry("a"));
        assertThat(second.acquire("expired", "b")).isEqualTo(entry("b"));
      }
    }
  }

  @OnEachDatabase
  void thePurgePassesOverTheRowsOfAnOpenTransaction(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    Database purger = TestTable.database(table.url());
    try (JdbcLockProvider provider = table.provider();
        OpenTransaction tx = begin(provider, table.connect())) {
      keys("key", 0, 10).forEach(key -> provider.acquire(key, entry("old"), BRIEF));
      Thread.sleep(10);
      assertThat(tx.acquire("key5", "a")).isEqualTo(entry("a"));
      tx.acquire("new", "a", BRIEF);
      new Purge(purger).run();
      assertThat(table.count("token = 'old'")).isOne();
      tx.db().commit();
      assertThat(provider.read("key5")).contains(entry("a"));
    } finally {
      purger.close();
    }
  }

  @OnEachDatabase
  void aConnectionInAnotherSchemaStillWritesTheProvidersTable(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    String schema = TestTable.unique();
    table.execute("CREATE SCHEMA " + schema);
    try (JdbcLockProvider provider = table.provider();
        JdbcLockProvider twin = JdbcLockProvider.builder(table.url()).schema(schema).build();
        OpenTransaction tx = begin(provider, table.connect())) {
      twin.read("creates-the-table");
      Sql.execute(tx.db(), (store == Store.POSTGRESQL ? "SET search_path = " : "USE ") + schema);
      tx.acquire("key", "a");
      tx.db().commit();
      assertThat(provider.read("key")).contains(entry("a"));
      assertThat(twin.read("key")).isEmpty();
    }
  }

  @OnEachDatabase
  void aConnectionToAnotherProductIsRefused(Store store) throws Exception {
    try (JdbcLockProvider provider = TestTable.on(store).provider();
        Connection other = DriverManager.getConnection("jdbc:h2:mem:elsewhere")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> begin(provider, other))
          .withMessageContaining("another database");
    }
  }

  @Test
  void onPostgreSqlAndMariaDbANewKeyOrAHundredCostOneStatement() throws Exception {
    for (Store store : List.of(Store.POSTGRESQL, Store.MARIADB)) {
      TestTable table = TestTable.on(store);
      List<String> calls = new CopyOnWriteArrayList<>();
      try (JdbcLockProvider provider = table.provider();
          Connection db = table.connect()) {
        OpenTransaction tx = begin(provider, BorrowedPoolTest.lent(db, calls));
        stopReadingFirst(provider, table);
        calls.clear();
        provider.checkJoinable(tx.db());
        tx.acquire("key", "a");
        tx.acquireAll(keys("key", 0, 100), "a");
        tx.send(Command.replace("key", "a", entry("b"), LONG));
      }
      calls.removeIf(name -> name.matches("getAutoCommit|isReadOnly|isWrapperFor|unwrap"));
      assertThat(calls).containsExactly("prepareStatement", "prepareStatement", "prepareStatement");
    }
  }

  @Test
  void postgreSqlsDriverMaySetSavepointsOfItsOwn() throws Exception {
    TestTable table = TestTable.on(Store.POSTGRESQL);
    String url = table.store().url() + "&autosave=always&cleanupSavepoints=true";
    try (JdbcLockProvider provider = table.provider();
        OpenTransaction large = begin(provider, table.connect());
        OpenTransaction tx = begin(provider, DriverManager.getConnection(url))) {
      provider.acquire("expired", entry("old"), BRIEF);
      large.acquireAll(keys("key", 10, 90), "a");
      assertThat(tx.acquireAll(List.of("expired", "key89", "new"), "b"))
          .containsExactly(entry("b"), UNCOMMITTED, entry("b"));
      tx.db().commit();
    }
    assertThat(table.count("token = 'b'")).isEqualTo(2);
  }

  static List<String> keys(String prefix, int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> prefix + i).toList();
  }

  /** After so many new keys, the next acquire on InnoDB goes straight to its row. */
  static void stopReadingFirst(JdbcLockProvider provider, TestTable table) throws SQLException {
    try (OpenTransaction tx = begin(provider, table.connect())) {
      tx.acquireAll(keys("zz" + TestTable.unique(), 0, 300), "new");
    }
  }

  private static String lockTimeout(Store store, Connection db) throws SQLException {
    return Sql.text(
        db,
        switch (store) {
          case H2 -> "CALL LOCK_TIMEOUT()";
          case POSTGRESQL -> "SHOW lock_timeout";
          default -> "SELECT @@innodb_lock_wait_timeout";
        });
  }
}
