package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static io.github.repeatguard.jdbc.TestTable.inParallel;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.Store;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;

class BorrowedPoolTest {
  @OnEachDatabase
  void aCallNeitherJoinsNorCommitsTheCallersTransaction(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    TestTable orders = TestTable.on(store);
    orders.execute("CREATE TABLE {table} (id INT)");
    Thread caller = Thread.currentThread();
    try (Connection transaction = table.connect();
        Statement statement = transaction.createStatement()) {
      DataSource transactionAware =
          dataSource(
              () ->
                  Thread.currentThread().equals(caller)
                      ? lent(transaction, new CopyOnWriteArrayList<>())
                      : table.connect());
      try (JdbcLockProvider provider = borrowing(transactionAware, table)) {
        transaction.setAutoCommit(false);
        statement.execute("INSERT INTO " + orders.name() + " VALUES (1)");
        provider.acquire("first", entry("a"), LONG);
        provider.acquire("second", entry("a"), LONG);
        transaction.rollback();
      }
    }
    assertThat(orders.count("id = 1")).isZero();
    assertThat(table.count("token = 'a'")).isEqualTo(2);
  }

  @OnEachDatabase
  void aConnectionIsLeftAsItWasFoundEvenAfterALostRace(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    try (Connection only = table.connect();
        Connection rival = table.connect();
        Statement statement = rival.createStatement();
        JdbcLockProvider provider =
            borrowing(dataSource(() -> lent(only, new CopyOnWriteArrayList<>())), table)) {
      only.setTransactionIsolation(TRANSACTION_SERIALIZABLE);
      only.setAutoCommit(false);
      only.setNetworkTimeout(Runnable::run, 123_000);
      int timeout = only.getNetworkTimeout();
      provider.acquire("key", entry("a"), LONG);
      rival.setAutoCommit(false);
      statement.execute("UPDATE " + table.name() + " SET expires_at = expires_at + 2");
      CompletableFuture<Boolean> replaced =
          TestTable.replaceLater(provider, "key", "a", entry("c"));
      replaced.copy().completeOnTimeout(false, 300, TimeUnit.MILLISECONDS).join();
      rival.commit();

      assertThat(replaced.join()).isTrue();
      assertThat(table.count("token = 'c'")).isOne();
      assertThat(only.getAutoCommit()).isFalse();
      assertThat(only.getTransactionIsolation()).isEqualTo(TRANSACTION_SERIALIZABLE);
      assertThat(only.getNetworkTimeout()).isEqualTo(timeout);
    }
  }

  @OnEachDatabase
  void eachCallOfALoneCallerIsOneStatement(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    table.execute(table.dialect().ddl());
    List<String> calls = new CopyOnWriteArrayList<>();
    try (Connection only = table.connect();
        JdbcLockProvider provider = borrowing(dataSource(() -> lent(only, calls)), table)) {
      provider.acquire("warm", entry("a"), LONG);
      calls.clear();
      provider.acquire("key", entry("a"), LONG);
      provider.replace("key", "a", entry("b"), LONG);
      provider.release("key", "b");
    }
    calls.removeIf(name -> name.matches("close|isClosed|getAutoCommit|.etNetworkTimeout"));
    if (store == Store.H2) {
      // On a borrowed connection, H2's lock time-out is read, shortened and put back.
      assertThat(calls).filteredOn("createStatement"::equals).hasSize(9);
      calls.removeIf("createStatement"::equals);
    } else if (store == Store.MYSQL) {
      // Its rows are tested for locks first.
      assertThat(calls).hasSize(6).containsOnly("prepareStatement");
      return;
    }
    assertThat(calls).containsExactly("prepareStatement", "prepareStatement", "prepareStatement");
  }

  @Test
  void twiceAsManyHoldersAsConnectionsCanAllUseThePool() throws Exception {
    TestTable table = TestTable.on(Store.H2);
    try (HikariDataSource pool = table.pool(4);
        JdbcLockProvider provider = borrowing(pool, table)) {
      Phaser allHold = new Phaser(8);
      inParallel(
          8,
          i -> {
            provider.acquire("key" + i, entry("a"), LONG);
            allHold.arriveAndAwaitAdvance();
            Jdbi.create(pool).useHandle(handle -> handle.execute("SET @worked = TRUE"));
            assertThat(provider.replace("key" + i, "a", entry("b"), LONG)).isTrue();
          });
    }
  }

  @Test
  void anExhaustedPoolIsNamedPromptlyAndTheFailedCallIsNotSentLater() throws Exception {
    TestTable table = TestTable.on(Store.H2);
    try (HikariDataSource pool = table.pool(1)) {
      pool.setPoolName("orders-pool");
      try (JdbcLockProvider used = borrowing(pool, table);
          JdbcLockProvider unused = borrowing(pool, table)) {
        used.read("key");
        Connection held = pool.getConnection();
        long start = System.nanoTime();
        inParallel(
            2,
            i ->
                assertThatThrownBy(() -> (i == 0 ? used : unused).acquire("key", entry("a"), LONG))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("The pool orders-pool gave no connection"));
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(10));

        held.close();
        assertThat(unused.acquire("key", entry("b"), LONG)).isEqualTo(entry("b"));
      }
      assertThat(pool.isClosed()).isFalse();
    }
  }

  @Test
  void aUrlThatAPoolQuotesLosesItsPassword() {
    DataSource broken =
        dataSource(
            () -> {
              throw new IllegalStateException(
                  "cannot start", new SQLException("No driver for jdbc:x://h/d?password=se cret"));
            });
    try (JdbcLockProvider provider = JdbcLockProvider.of(broken)) {
      assertThatThrownBy(() -> provider.read("key"))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("jdbc:x://h/d")
          .satisfies(e -> assertThat(TestTable.trace(e)).doesNotContain("cret"));
    }
  }

  @Test
  void aLoginIsRefusedRatherThanIgnored() {
    JdbcLockProvider.Builder builder = JdbcLockProvider.builder(dataSource(() -> null));
    assertThatIllegalStateException().isThrownBy(() -> builder.password("secret"));
  }

  private static JdbcLockProvider borrowing(DataSource pool, TestTable table) {
    return JdbcLockProvider.builder(pool).table(table.name()).build();
  }

  static DataSource dataSource(Callable<Connection> connections) {
    return proxy(DataSource.class, (self, method, arguments) -> connections.call());
  }

  /**
   * Returns a view that notes each call and that, unlike a real pool's, resets nothing on close.
   */
  static Connection lent(Connection connection, List<String> calls) {
    return proxy(
        Connection.class,
        (self, method, arguments) -> {
          calls.add(method.getName());
          try {
            return method.getName().equals("close") ? null : method.invoke(connection, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  static <T> T proxy(Class<T> type, InvocationHandler handler) {
    ClassLoader loader = BorrowedPoolTest.class.getClassLoader();
    return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, handler));
  }
}
