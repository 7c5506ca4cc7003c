package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.benchmarks.Contender.Pool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import org.springframework.core.io.ClassPathResource;
import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** The peers on a database. They take turns on the same two HikariCP pools. */
final class SqlField extends Field {
  static final String OUR_TABLE = "repeatguard_entries";
  static final int DEFAULT_POOL = 10;
  private static final int TUNED_POOL = 64;

  /** RepeatGuard's rows, and how long ago the oldest of them expired. */
  record Backlog(long rows, Duration overdue) {}

  /** On one connection of its own. */
  final JdbcTemplate admin;

  private final Site site;
  private final String url;
  private final List<Runnable> caches = new ArrayList<>();

  SqlField(Site site, String url) {
    this.site = site;
    this.url = url;
    this.admin = new JdbcTemplate(pool(1));
  }

  @Override
  List<Contender> peers() throws Exception {
    createTables();
    List<Pool> shedLock = new ArrayList<>();
    List<Pool> spring = new ArrayList<>();
    for (int size : List.of(DEFAULT_POOL, TUNED_POOL)) {
      String name = (size == DEFAULT_POOL ? "default " : "tuned ") + size;
      DataSource pool = filledPool(size);
      shedLock.add(new Pool(name, shedLock(pool)));
      spring.add(new Pool(name, registry(pool)));
    }
    return List.of(Contender.shedLock(shedLock), Contender.mutex(Contender.SPRING, spring));
  }

  @Override
  void clear(String contender) {
    String table =
        switch (contender) {
          case Contender.SHEDLOCK -> contender;
          case Contender.SPRING -> "INT_LOCK";
          default -> OUR_TABLE;
        };
    admin.execute("TRUNCATE TABLE " + table);
    caches.forEach(Runnable::run);
  }

  /**
   * Nobody purges a peer's rows. Emptying its table after each heat would make all of its 64
   * connections plan their statements again in the next.
   */
  @Override
  boolean leavesWork(Contender contender) {
    return !contender.isPeer();
  }

  /** The database runs on this machine, and so has its clock. */
  Backlog backlog() {
    long now = System.currentTimeMillis();
    return requireNonNull(
        admin.queryForObject(
            "SELECT COUNT(*), COALESCE(MIN(ABS(expires_at)), %s) FROM %s".formatted(now, OUR_TABLE),
            (row, number) ->
                new Backlog(row.getLong(1), Duration.ofMillis(Math.max(0, now - row.getLong(2))))));
  }

  void createTables() {
    admin.execute(
        """
        CREATE TABLE IF NOT EXISTS shedlock (name VARCHAR(64) PRIMARY KEY,
          lock_until TIMESTAMP(3) NOT NULL, locked_at TIMESTAMP(3) NOT NULL,
          locked_by VARCHAR(255) NOT NULL)
        """);
    String schema = site == Site.MARIADB ? "mysql" : site.toString();
    ResourceDatabasePopulator spring =
        new ResourceDatabasePopulator(
            new ClassPathResource(
                "org/springframework/integration/jdbc/schema-" + schema + ".sql"));
    // An earlier part may have made the tables.
    spring.setContinueOnError(true);
    spring.execute(requireNonNull(admin.getDataSource()));
  }

  Contender.Guard shedLock(DataSource pool) {
    JdbcTemplateLockProvider provider =
        new JdbcTemplateLockProvider(
            JdbcTemplateLockProvider.Configuration.builder()
                .withJdbcTemplate(new JdbcTemplate(pool))
                .usingDbTime()
                .build());
    caches.add(provider::clearCache);
    return Peers.shedLock(provider);
  }

  private Contender.Guard registry(DataSource pool) {
    DefaultLockRepository repository = new DefaultLockRepository(pool);
    repository.setTransactionManager(new DataSourceTransactionManager(pool));
    repository.afterPropertiesSet();
    repository.afterSingletonsInstantiated();
    JdbcLockRegistry registry = new JdbcLockRegistry(repository, Contender.LEASE);
    caches.add(() -> registry.expireUnusedOlderThan(0));
    return Peers.tryLock(registry::obtain);
  }

  /** Opens every connection, so that no round pays for one. */
  DataSource filledPool(int size) throws SQLException {
    DataSource pool = pool(size);
    fill(pool, size);
    return pool;
  }

  private static void fill(DataSource pool, int size) throws SQLException {
    if (size > 0) {
      Connection held = pool.getConnection();
      try (held) {
        fill(pool, size - 1);
      }
    }
  }

  private DataSource pool(int size) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(size);
    return own(new HikariDataSource(config));
  }
}
