package io.github.repeatguard.jdbc;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.GroupingLockProvider;
import io.github.repeatguard.spi.JoinableLockProvider;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Keeps entries in one table of an H2, PostgreSQL, MySQL or MariaDB database, which it creates when
 * it is missing. The database's clock decides expiry, and expired rows are purged in the
 * background.
 *
 * <p>A connection is held for one batch of commands only. No call joins a caller's transaction, but
 * for those that {@code RepeatGuard.within} makes on the caller's own connection. A database that
 * is down fails the first call, not creation. Instances are thread-safe.
 */
public final class JdbcLockProvider extends GroupingLockProvider implements JoinableLockProvider {
  private static final int MAX_COMMANDS = 256;

  private final Database database;
  private final boolean lossAccepted;
  private final Batches batches;
  private final JoinedTransactions joined;

  private JdbcLockProvider(Pool pool, TableOptions table, int connections) {
    super(pool.store(), new Limits(connections, MAX_COMMANDS, pool.callerMaySend()));
    this.database = new Database(pool, table, connections);
    this.lossAccepted = table.lossAccepted();
    ReadFirst readFirst = new ReadFirst();
    this.batches = new Batches(database, readFirst);
    this.joined = new JoinedTransactions(database, readFirst);
    // Clients that start together should not purge together.
    Duration pause = Duration.ofMillis(ThreadLocalRandom.current().nextLong(10_000, 15_000));
    sweepEvery(pause, new Purge(database));
  }

  /** Returns a provider that borrows the application's pool, and leaves it open on close. */
  public static JdbcLockProvider of(DataSource dataSource) {
    return builder(dataSource).build();
  }

  /** Starts a provider that borrows the application's pool, and leaves it open on close. */
  public static Builder builder(DataSource dataSource) {
    requireNonNull(dataSource, "dataSource");
    return new Builder(size -> new BorrowedPool(dataSource), null);
  }

  /**
   * Starts a provider with a small pool of its own that connects as the application's pool does:
   * with its driver, properties, TLS, schema and login. It takes no connection from that pool.
   */
  public static Builder builderLike(HikariConfig application) {
    requireNonNull(application, "application");
    return new Builder(size -> OwnPool.like(application, size), null);
  }

  /**
   * Starts a provider with a small pool of its own. The application brings the driver.
   *
   * @param url the driver's URL, which may also have the options {@code repeatguardTable}, {@code
   *     repeatguardSchema}, {@code repeatguardCreateTable} and {@code accept-loss}
   * @throws IllegalArgumentException if the URL is malformed or of another database
   */
  public static Builder builder(String url) {
    JdbcUrl parsed = JdbcUrl.parse(requireNonNull(url, "url"));
    return new Builder(size -> OwnPool.at(parsed, size), parsed);
  }

  @Override
  protected void send(List<Command> batch) {
    batches.send(batch);
  }

  @Override
  public void send(Connection db, List<Command> commands) throws SQLException {
    joined.send(db, commands);
  }

  @Override
  public void checkJoinable(Connection db) throws SQLException {
    joined.check(db);
  }

  @Override
  public boolean isUncommitted(String key) {
    return batches.isUncommitted(key);
  }

  @Override
  public Map<String, String> safetyChecks() {
    return Map.of("persistence", lossAccepted ? "not checked" : "checked on H2 alone");
  }

  @Override
  protected String whyStalled() {
    return database.whyStalled();
  }

  @Override
  protected void closeClient() {
    database.close();
  }

  /** The settings of a provider. What is set here wins over the URL. Not thread-safe. */
  public static final class Builder {
    private final IntFunction<Pool> poolOfSize;
    private final @Nullable JdbcUrl url;
    private TableOptions table;
    private int maxConnections = 8;

    private Builder(IntFunction<Pool> poolOfSize, @Nullable JdbcUrl url) {
      this.poolOfSize = poolOfSize;
      this.url = url;
      this.table = url == null ? TableOptions.DEFAULT : url.table();
    }

    /**
     * Sets the user to log in as. Null leaves it to the URL.
     *
     * @throws IllegalStateException if this builder was started from a {@code DataSource}
     */
    public Builder user(@Nullable String user) {
      return login("user", user);
    }

    /**
     * Sets the password, which needs no escaping. Null leaves it to the URL.
     *
     * @throws IllegalStateException if this builder was started from a {@code DataSource}
     */
    public Builder password(@Nullable String password) {
      return login("password", password);
    }

    /**
     * Sets the table's name, {@code repeatguard_entries} by default. It is used without quotes.
     *
     * @throws IllegalArgumentException unless it is a plain SQL name
     */
    public Builder table(String name) {
      table = table.withName(table.name().named(name));
      return this;
    }

    /**
     * Sets the table's schema, which must exist. The default is the connection's own.
     *
     * @throws IllegalArgumentException unless it is a plain SQL name
     */
    public Builder schema(String name) {
      table = table.withName(table.name().in(name));
      return this;
    }

    /**
     * Sets whether a call creates the table when it is missing, which is the default. For a
     * migration, this jar has the DDL in {@code io/github/repeatguard/jdbc/schema-*.sql}.
     */
    public Builder createTable(boolean on) {
      table = table.withCreate(on);
      return this;
    }

    /**
     * Sets whether to accept an H2 on disk that loses its latest commits in a crash. By default the
     * provider turns H2's write delay off, and refuses the database if it may not.
     */
    public Builder acceptLoss(boolean on) {
      table = table.withLossAccepted(on);
      return this;
    }

    /**
     * Sets how many connections calls may use at once, 8 by default. The purge takes one more.
     *
     * @throws IllegalArgumentException unless it is from 1 to 1,000
     */
    public Builder maxConnections(int count) {
      if (count < 1 || count > 1000) {
        throw new IllegalArgumentException("maxConnections must be from 1 to 1000, not " + count);
      }
      maxConnections = count;
      return this;
    }

    /**
     * Creates the provider without waiting for the database.
     *
     * @throws IllegalArgumentException if no driver on the class path takes the URL, or it gives H2
     *     a write delay
     */
    public JdbcLockProvider build() {
      if (url != null && !table.lossAccepted()) {
        H2Dialect.requireNoWriteDelay(url);
      }
      return new JdbcLockProvider(poolOfSize.apply(maxConnections + 1), table, maxConnections);
    }

    private Builder login(String option, @Nullable String value) {
      if (url == null) {
        throw new IllegalStateException(
            "A DataSource logs in by itself. Set the " + option + " there, or build from a URL.");
      }
      if (value != null) {
        url.set(option, value);
      }
      return this;
    }
  }
}
