package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.testsupport.ChildJvm;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EmbeddedH2Test {
  @TempDir Path folder;

  /** Every commit then writes to the file, on the thread that made it. */
  private String url() {
    return "jdbc:h2:" + folder.resolve("db") + ";WRITE_DELAY=0";
  }

  @Test
  void interruptingACallerDoesNotCloseTheFile() throws Exception {
    try (Connection application = DriverManager.getConnection(url());
        JdbcLockProvider provider = JdbcLockProvider.builder(url()).build()) {
      FutureTask<Void> calls =
          new FutureTask<>(
              () -> {
                for (int i = 0; i < 200; i++) {
                  assertThat(provider.acquire("key" + i, entry("a"), LONG)).isEqualTo(entry("a"));
                }
              },
              null);
      Thread caller = new Thread(calls);
      caller.start();
      while (!calls.isDone()) {
        caller.interrupt();
        LockSupport.parkNanos(50_000);
      }
      calls.get();
      assertStillWorks(application);
    }
  }

  @Test
  void closingABusyProviderDoesNotCloseTheApplicationsFile() throws Exception {
    JdbcDataSource dataSource = new JdbcDataSource();
    dataSource.setURL(url());
    try (Connection application = dataSource.getConnection()) {
      for (int round = 0; round < 10; round++) {
        List<CompletableFuture<Boolean>> renewals = new ArrayList<>();
        try (JdbcLockProvider provider = JdbcLockProvider.of(dataSource)) {
          provider.acquire("key", entry("a"), LONG);
          for (int i = 0; i < 500; i++) {
            renewals.add(TestTable.replaceLater(provider, "key", "a", entry("a")));
          }
          CompletableFuture.anyOf(renewals.toArray(CompletableFuture<?>[]::new)).join();
        }
      }
      assertStillWorks(application);
    }
  }

  /** Acquires a key and dies at once. */
  public static final class Crasher {
    public static void main(String[] arguments) {
      JdbcLockProvider.builder(arguments[0]).build().acquire(arguments[1], entry("a"), LONG);
      Runtime.getRuntime().halt(7);
    }

    private Crasher() {}
  }

  @Test
  void withAPlainUrlAnEntrySurvivesTheDeathOfTheDatabasesJvm() {
    String url = "jdbc:h2:" + folder.resolve("db");
    for (String key : List.of("created", "reopened")) {
      try (ChildJvm jvm = ChildJvm.start(Crasher.class, url, key)) {
        assertThat(jvm.awaitExit(Duration.ofMinutes(1))).as(jvm.errors()).isEqualTo(7);
      }
      try (JdbcLockProvider provider = JdbcLockProvider.builder(url).build()) {
        assertThat(provider.read(key)).contains(entry("a"));
      }
    }
  }

  @Test
  void aWriteDelayThatTheProviderMayNotTurnOffIsRefusedUnlessLossIsAccepted() throws Exception {
    String url = "jdbc:h2:" + folder.resolve("db");
    String asUser = url + ";USER=app;PASSWORD=pw";
    try (Connection admin = DriverManager.getConnection(url)) {
      Sql.execute(admin, "CREATE USER app PASSWORD 'pw'; GRANT ALTER ANY SCHEMA TO app");
      try (JdbcLockProvider careful = JdbcLockProvider.builder(asUser).build();
          LockProvider accepting =
              new JdbcLockProviderFactory()
                  .create(new JdbcLockProviderFactory().acceptingLoss(asUser))) {
        assertThatThrownBy(() -> careful.acquire("key", entry("a"), LONG))
            .hasMessageContainingAll("SET WRITE_DELAY 0", "accept-loss=true");
        assertThat(accepting.acquire("key", entry("b"), LONG)).isEqualTo(entry("b"));
        Sql.execute(admin, "SET WRITE_DELAY 0");
        assertThat(careful.read("key")).contains(entry("b"));
      }
    }
    assertThatThrownBy(() -> JdbcLockProvider.builder(url + ";write_delay=500").build())
        .hasMessageContainingAll("WRITE_DELAY=0", "accept-loss=true");
  }

  @Test
  void theProvidersShortLockTimeOutDoesNotBecomeTheApplications() throws Exception {
    try (JdbcLockProvider provider = JdbcLockProvider.builder(url()).build()) {
      provider.read("opens-the-database");
      try (Connection application = DriverManager.getConnection(url())) {
        assertThat(Sql.text(application, "CALL LOCK_TIMEOUT()")).isEqualTo("2000");
      }
    }
  }

  /** H2 calls this while a connection is being opened. */
  public static final class SlowLogin {
    public static void pause() throws InterruptedException {
      Thread.sleep(Deadline.FOR_CONNECTION.plusMillis(500).toMillis());
    }

    private SlowLogin() {}
  }

  @Test
  void theFirstCallOutwaitsASlowLogin() {
    String url =
        "jdbc:h2:mem:slow;INIT=CREATE ALIAS IF NOT EXISTS PAUSE FOR '%s.pause'\\;CALL PAUSE()"
            .formatted(SlowLogin.class.getName());
    try (JdbcLockProvider provider = JdbcLockProvider.builder(url).maxConnections(1).build()) {
      assertThat(provider.acquire("key", entry("a"), LONG)).isEqualTo(entry("a"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE",
        "MODE=MySQL",
        "MODE=Oracle",
        "MODE=MSSQLServer",
        "DATABASE_TO_UPPER=FALSE",
        "TIME ZONE=Pacific/Kiritimati"
      })
  void itWorksInTheModesThatApplicationsTestWith(String mode) throws Exception {
    String url = "jdbc:h2:mem:" + TestTable.unique() + ";" + mode;
    Database purger = TestTable.database(url);
    try (JdbcLockProvider provider = JdbcLockProvider.builder(url).build()) {
      Entry empty = new Entry("a", new byte[0]);
      assertThat(provider.acquire("key", empty, LONG)).isEqualTo(empty);
      assertThat(provider.acquire("key", entry("b"), LONG)).isEqualTo(empty);
      assertThat(provider.replace("key", "a", entry("b"), LONG)).isTrue();
      provider.release("key", "b");
      assertThat(provider.read("key")).isEmpty();
      assertThat(new Purge(purger).step(Purge.EARLIEST).deleted()).isOne();
      try (OpenTransaction tx = OpenTransaction.begin(provider, DriverManager.getConnection(url))) {
        assertThat(tx.acquire("key", "c")).isEqualTo(entry("c"));
        assertThat(tx.acquire("key", "d")).isEqualTo(entry("c"));
        assertThat(provider.isUncommitted("key")).isTrue();
      }
    } finally {
      purger.close();
    }
  }

  private static void assertStillWorks(Connection application) throws Exception {
    try (Statement statement = application.createStatement()) {
      assertThat(statement.executeUpdate("DELETE FROM repeatguard_entries")).isPositive();
    }
  }
}
