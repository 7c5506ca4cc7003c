package io.github.repeatguard.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.testsupport.Store;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jdbi.v3.core.Jdbi;

/** A table of one test's own, which does not exist until something creates it. */
record TestTable(Store store, String name) {
  static final Duration LONG = Duration.ofHours(1);

  static TestTable on(Store store) {
    return new TestTable(store, unique());
  }

  /** Returns the databases under test, which {@code -Ddatabases=MYSQL,H2} can choose. */
  static List<Store> stores() {
    String names = System.getProperty("databases", "H2,POSTGRESQL,MARIADB");
    return Stream.of(names.split(",", -1)).map(Store::valueOf).toList();
  }

  static String unique() {
    return "t" + UUID.randomUUID().toString().replace("-", "").substring(0, 20);
  }

  static Entry entry(String token) {
    return new Entry(token, token.getBytes(UTF_8));
  }

  static String withOption(String url, String option) {
    return url + (url.startsWith("jdbc:h2:") ? ";" : "&") + option;
  }

  static String trace(Throwable failure) {
    StringWriter text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  /** Runs {@code task} on that many threads, and rethrows a failure. */
  static void inParallel(int threads, IntConsumer task) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      List<Callable<Object>> tasks = new ArrayList<>();
      for (int i = 0; i < threads; i++) {
        int thread = i;
        tasks.add(Executors.callable(() -> task.accept(thread)));
      }
      for (Future<Object> result : pool.invokeAll(tasks)) {
        result.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }

  String url() {
    return withOption(store.url(), "repeatguardTable=" + name);
  }

  JdbcLockProvider provider() {
    return JdbcLockProvider.builder(url()).build();
  }

  /** Returns a client that purges only when it is told to. */
  static Database database(String text) {
    JdbcUrl url = JdbcUrl.parse(text);
    return new Database(OwnPool.at(url, 1), url.table(), 1);
  }

  HikariDataSource pool(int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(store.url());
    pool.setMaximumPoolSize(size);
    return pool;
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(store.url());
  }

  /** Above READ COMMITTED, MySQL keeps an insert's place locked after a rollback to a savepoint. */
  int isolationForSavepoints(Connection db) throws SQLException {
    return store == Store.MYSQL
        ? Connection.TRANSACTION_READ_COMMITTED
        : db.getTransactionIsolation();
  }

  Dialect dialect() throws SQLException {
    try (Connection connection = connect()) {
      return Dialect.of(connection, TableName.DEFAULT.named(name), false);
    }
  }

  /** Runs a script in which {@code {table}} is this table. */
  void execute(String script) {
    Jdbi.create(store.url())
        .useHandle(
            handle ->
                handle.createScript(script.replace("{table}", name)).executeAsSeparateStatements());
  }

  long count(String condition) {
    String query = "SELECT COUNT(*) FROM " + name + " WHERE " + condition;
    return Jdbi.create(store.url())
        .withHandle(handle -> handle.createQuery(query).mapTo(Long.class).one());
  }

  /** Queues a replace, and returns at once. */
  static CompletableFuture<Boolean> replaceLater(
      LockProvider provider, String key, String token, Entry next) {
    Command command = Command.replace(key, token, next, LONG);
    provider.submit(List.of(command), Runnable::run);
    return command.whenAnswered().thenApply(Command::applied).toCompletableFuture();
  }
}
