package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.benchmarks.Contender.Pool;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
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
  private static final String OUR_TABLE = "repeatguard_entries";
  static final int DEFAULT_POOL = 10;
  private static final int TUNED_POOL = 64;

  private final Site site;
  private final String url;
  private final JdbcTemplate admin;
  private final List<Runnable> caches = new ArrayList<>();

  SqlField(Site site, String url) {
    this.site = site;
    this.url = url;
    this.admin = new JdbcTemplate(pool(new HikariConfig(), 1));
  }

  @Override
  List<Contender> rivals(Variant variant) throws Exception {
    createTables();
    List<Pool> shedLock = new ArrayList<>();
    List<Pool> spring = new ArrayList<>();
    List<Pool> bare = new ArrayList<>();
    for (int size : List.of(DEFAULT_POOL, TUNED_POOL)) {
      String name = (size == DEFAULT_POOL ? "default " : "tuned ") + size;
      DataSource pool = filledPool(size);
      shedLock.add(new Pool(name, shedLock(pool, variant)));
      spring.add(new Pool(name, registry(pool)));
      bare.add(new Pool(name, bare(pool, variant)));
    }
    return List.of(
        Contender.shedLock(variant, shedLock),
        Contender.mutex(Contender.SPRING, spring),
        Contender.bare(variant, bare));
  }

  @Override
  Pipeline pipeline(Variant variant) {
    HikariConfig config = new HikariConfig();
    if (site == Site.POSTGRESQL) {
      // A plan that is made while the table is empty would go on scanning it.
      config.setConnectionInitSql("SET enable_seqscan = off");
    } else if (site == Site.MARIADB) {
      // It scans a table that is nearly empty, and would lock the other senders' rows and gaps.
      config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    }
    DataSource pool = pool(config, 4);
    return names -> {
      execute(pool, insert(names.size()), names);
      execute(pool, finish(variant, names.size()), names);
    };
  }

  @Override
  void clear(String contender) {
    String table =
        switch (contender) {
          case Contender.SHEDLOCK, Contender.BARE -> contender;
          case Contender.SPRING -> "INT_LOCK";
          default -> OUR_TABLE;
        };
    admin.execute("TRUNCATE TABLE " + table);
    caches.forEach(Runnable::run);
  }

  @Override
  long entries() {
    return requireNonNull(admin.queryForObject("SELECT COUNT(*) FROM " + OUR_TABLE, Long.class));
  }

  void createTables() {
    admin.execute(
        """
        CREATE TABLE IF NOT EXISTS shedlock (name VARCHAR(64) PRIMARY KEY,
          lock_until TIMESTAMP(3) NOT NULL, locked_at TIMESTAMP(3) NOT NULL,
          locked_by VARCHAR(255) NOT NULL)
        """);
    admin.execute("CREATE TABLE IF NOT EXISTS bare (name VARCHAR(64) PRIMARY KEY, done INT)");
    String schema = site == Site.MARIADB ? "mysql" : site.toString();
    ResourceDatabasePopulator spring =
        new ResourceDatabasePopulator(
            new ClassPathResource(
                "org/springframework/integration/jdbc/schema-" + schema + ".sql"));
    // An earlier variant may have made the tables.
    spring.setContinueOnError(true);
    spring.execute(requireNonNull(admin.getDataSource()));
  }

  Contender.Guard shedLock(DataSource pool, Variant variant) {
    JdbcTemplateLockProvider provider =
        new JdbcTemplateLockProvider(
            JdbcTemplateLockProvider.Configuration.builder()
                .withJdbcTemplate(new JdbcTemplate(pool))
                .usingDbTime()
                .build());
    caches.add(provider::clearCache);
    return Peers.shedLock(provider, variant);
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

  private Contender.Guard bare(DataSource pool, Variant variant) {
    String insert = insert(1);
    String finish = finish(variant, 1);
    return (request, action) -> {
      List<String> name = List.of(request.lockName());
      if (execute(pool, insert, name) == 1) {
        action.run();
        execute(pool, finish, name);
      }
    };
  }

  /** H2 has no way to skip a duplicate, and throws. */
  private String insert(int rows) {
    return (site == Site.MARIADB ? "INSERT IGNORE" : "INSERT")
        + " INTO bare VALUES "
        + String.join(",", Collections.nCopies(rows, "(?,0)"))
        + (site == Site.POSTGRESQL ? " ON CONFLICT DO NOTHING" : "");
  }

  private static String finish(Variant variant, int rows) {
    return (variant.hasWindow() ? "UPDATE bare SET done = 1" : "DELETE FROM bare")
        + " WHERE name IN ("
        + String.join(",", Collections.nCopies(rows, "?"))
        + ")";
  }

  private static int execute(DataSource pool, String sql, List<String> names) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < names.size(); i++) {
        statement.setString(i + 1, names.get(i));
      }
      return statement.executeUpdate();
    } catch (SQLException e) {
      if (names.size() == 1 && "23505".equals(e.getSQLState())) {
        return 0;
      }
      throw e;
    }
  }

  /** Opens every connection, so that no round pays for one. */
  DataSource filledPool(int size) throws SQLException {
    DataSource pool = pool(new HikariConfig(), size);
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

  private DataSource pool(HikariConfig config, int size) {
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(size);
    return own(new HikariDataSource(config));
  }
}
