package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static io.github.repeatguard.jdbc.TestTable.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.spi.JoinableLockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.LocalServer;
import io.github.repeatguard.testsupport.Store;
import io.github.repeatguard.testsupport.TestCa;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Logins, TLS and faults, on a private server whose certificate names only localhost. */
@ParameterizedClass
@MethodSource("stores")
class ServerTest {
  private static final String PASSWORD = "s3cret p@ss:/?=%+;";
  private static final TestCa AUTHORITY = new TestCa();
  private static final TestCa STRANGER = new TestCa();

  private static LocalServer server;

  @Parameter Store store;

  static List<Store> stores() {
    return TestTable.stores().stream().filter(store -> store != Store.H2).toList();
  }

  @BeforeParameterizedClassInvocation
  static void startServer(Store store) {
    LocalServer.Builder builder =
        switch (store) {
          case POSTGRESQL -> LocalServer.postgresql();
          case MARIADB -> LocalServer.mariadb().option("innodb-rollback-on-timeout", "ON");
          default -> LocalServer.mysql().option("innodb-rollback-on-timeout", "ON");
        };
    server = builder.password(PASSWORD).tls(AUTHORITY, "localhost").start();
  }

  @AfterParameterizedClassInvocation(injectArguments = false)
  static void stopServer() {
    server.close();
  }

  @Test
  void entriesSurviveACrashAndEveryClientRecoversByItself() {
    try (JdbcLockProvider before = JdbcLockProvider.builder(url()).build()) {
      before.acquire("crash", entry("a"), LONG);
      server.kill();
      try (JdbcLockProvider during = JdbcLockProvider.builder(url()).build()) {
        try {
          assertThatThrownBy(() -> during.acquire("crash", entry("b"), LONG))
              .isInstanceOf(StoreException.class)
              .hasMessageContaining("Check that the database is up");
        } finally {
          server.restart();
        }
        for (JdbcLockProvider provider : List.of(before, during)) {
          await()
              .atMost(Duration.ofSeconds(30))
              .ignoreException(StoreException.class)
              .until(() -> provider.acquire("crash", entry("b"), LONG).equals(entry("a")));
        }
      }
    }
  }

  @Test
  void aServerThatGoesSilentOverTlsFailsALoneCallWithinTenSeconds() {
    try (JdbcLockProvider provider = JdbcLockProvider.builder(url()).build()) {
      provider.read("silent");
      server.pause();
      try {
        long start = System.nanoTime();
        assertThatThrownBy(() -> provider.read("silent")).isInstanceOf(StoreException.class);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(10));
      } finally {
        server.resume();
      }
    }
  }

  @Test
  void noCallerNoticesConnectionsBeingKilled() throws Exception {
    try (JdbcLockProvider provider = JdbcLockProvider.builder(url()).build()) {
      provider.read("killed");
      inParallel(
          8,
          thread -> {
            for (int i = 0; i < 100; i++) {
              if (thread == 0 && i % 20 == 0) {
                killOtherConnections();
              }
              String key = "killed" + thread + "-" + i;
              assertThat(provider.acquire(key, entry("a"), LONG)).isEqualTo(entry("a"));
              assertThat(provider.replace(key, "a", entry("b"), LONG)).isTrue();
            }
          });
    }
  }

  /** InnoDB is set here to roll a whole transaction back when it has waited for a lock. */
  @Test
  void aDuplicateNeverLosesItsTransactionsEarlierWrites() throws Exception {
    JdbcUrl url = JdbcUrl.parse(url());
    try (JdbcLockProvider provider = JdbcLockProvider.builder(url()).build();
        Connection one = DriverManager.getConnection(url.address(), url.options());
        Connection two = DriverManager.getConnection(url.address(), url.options())) {
      if (store == Store.MYSQL) {
        assertThatThrownBy(() -> OpenTransaction.begin(provider, one))
            .hasMessageContaining("innodb_rollback_on_timeout");
        return;
      }
      OpenTransaction first = OpenTransaction.begin(provider, one);
      OpenTransaction second = OpenTransaction.begin(provider, two);
      first.acquire("contended", "a");
      // After so many new keys, the duplicate goes straight to the row.
      second.acquireAll(JoinTest.keys("earlier", 0, 300), "b");
      assertThat(second.acquire("contended", "b")).isEqualTo(JoinableLockProvider.UNCOMMITTED);
      two.commit();
      assertThat(provider.read("earlier0")).contains(entry("b"));
    }
  }

  @Test
  void aCertificateFromAnotherAuthorityOrForAnotherHostIsRefused() throws Exception {
    List<String> urls = List.of(url(STRANGER), url().replace("localhost", "127.0.0.1"));
    inParallel(
        2,
        i -> {
          try (JdbcLockProvider provider = JdbcLockProvider.builder(urls.get(i)).build()) {
            assertThatThrownBy(() -> provider.read("key"))
                .isInstanceOf(StoreException.class)
                .satisfies(
                    e ->
                        assertThat(TestTable.trace(e))
                            .containsPattern("(?i)certif|could not be verified"));
          }
        });
  }

  @Test
  void aSeparatePasswordWinsOverTheUrlAndNoPasswordIsShownOrLogged() {
    String wrong = url().replace("s3cret", "s3cret-wrong");
    List<String> shown = new CopyOnWriteArrayList<>();
    Logger root = Logger.getLogger("");
    Handler recorder = recorderInto(shown);
    Level before = root.getLevel();
    root.addHandler(recorder);
    root.setLevel(Level.FINE);
    try (JdbcLockProvider refused = JdbcLockProvider.builder(wrong).build();
        JdbcLockProvider admitted = JdbcLockProvider.builder(wrong).password(PASSWORD).build()) {
      assertThat(admitted.read("nothing")).isEmpty();
      assertThatThrownBy(() -> refused.read("key"))
          .hasMessageMatching("(?s).*(authentication failed|Access denied).*")
          .satisfies(e -> shown.add(TestTable.trace(e) + refused));
    } finally {
      root.removeHandler(recorder);
      root.setLevel(before);
    }
    assertThat(shown).anyMatch(line -> line.contains("repeatguard-jdbc-"));
    assertThat(shown).noneMatch(line -> line.contains("s3cret"));
  }

  private String url() {
    return url(AUTHORITY);
  }

  /** Names the authority and no mode, which must be enough to have the server verified. */
  private String url(TestCa trusted) {
    return server.url().replace("127.0.0.1", "localhost")
        + switch (store) {
          case POSTGRESQL -> "&sslrootcert=" + trusted.certificate();
          case MARIADB -> "&serverSslCert=" + trusted.certificate();
          default ->
              "&trustCertificateKeyStoreUrl=file:%s&trustCertificateKeyStorePassword=%s"
                  .formatted(trusted.trustStore(), TestCa.STORE_PASSWORD);
        };
  }

  private void killOtherConnections() {
    JdbcUrl url = JdbcUrl.parse(url());
    boolean postgres = store == Store.POSTGRESQL;
    String others =
        postgres
            ? "SELECT pid FROM pg_stat_activity WHERE application_name = 'RepeatGuard'"
                + " AND pid <> pg_backend_pid()"
            : "SELECT id FROM information_schema.processlist WHERE user = 'repeatguard'"
                + " AND id <> CONNECTION_ID() AND command <> 'Killed'";
    Jdbi.create(url.address(), url.options())
        .useHandle(
            handle -> {
              List<Long> ids = handle.createQuery(others).mapTo(Long.class).list();
              assertThat(ids).isNotEmpty();
              for (long id : ids) {
                try {
                  handle.execute(
                      postgres ? "SELECT pg_terminate_backend(" + id + ")" : "KILL " + id);
                } catch (JdbiException endedByItself) {
                  assertThat(endedByItself).hasMessageContaining("Unknown thread id");
                }
              }
            });
  }

  private static Handler recorderInto(List<String> lines) {
    return new Handler() {
      @Override
      public void publish(LogRecord record) {
        lines.add(new SimpleFormatter().format(record));
      }

      @Override
      public void flush() {}

      @Override
      public void close() {}
    };
  }
}
