package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.WITHOUT_STORE;
import static io.github.repeatguard.spring.Contexts.failureOf;
import static io.github.repeatguard.spring.Contexts.newDatabase;
import static io.github.repeatguard.spring.Contexts.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.jdbc.JdbcLockProvider;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.testsupport.HazelcastMember;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Store;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.UnifiedJedis;

class StoreChoiceTest {
  private final Key key = Key.id("order", UUID.randomUUID());

  @Test
  void twoApplicationsAtOneUrlShareKeysOnlyIfTheyHaveOneName() {
    ApplicationContextRunner redis =
        WITHOUT_STORE.withPropertyValues(
            "repeatguard.url=" + Store.REDIS.url(), "repeatguard.provider=Redis");
    assertRunsOnce(redis.withPropertyValues("spring.application.name=Web Shop"));
    assertRunsOnce(redis.withPropertyValues("spring.application.name=web.shop"));
    redis
        .withPropertyValues(
            "spring.application.name=other", "repeatguard.namespace=" + Namespaces.of("Web Shop"))
        .run(context -> assertThat(runIn(context)).isInstanceOf(Outcome.AlreadyDone.class));
  }

  @Test
  void everyNameGetsAValidNamespaceOfItsOwn() {
    String longName = "x".repeat(40);
    assertThat(
            Stream.of(
                    "shop", "Shop", "sh.op", "sh op", "sh-op", "商店", "店商", longName, longName + "y")
                .map(Namespaces::of))
        .doesNotHaveDuplicates()
        .allMatch(namespace -> namespace.matches("[a-z0-9_-]{1,32}"))
        .contains("shop", "sh-op");
  }

  @Test
  void usesTheApplicationsJedisClient() {
    assertRunsOnce(
        WITHOUT_STORE.withBean(
            UnifiedJedis.class, () -> RedisClient.create(URI.create(Store.REDIS.url()))));
  }

  @Test
  void usesTheApplicationsRedissonClient() {
    Config config = new Config();
    config.useSingleServer().setAddress(Store.REDIS.url()).setConnectionMinimumIdleSize(1);
    RedissonClient client = Redisson.create(config);
    try {
      assertRunsOnce(WITHOUT_STORE.withBean(RedissonClient.class, () -> client));
    } finally {
      client.shutdown();
    }
  }

  @Test
  void usesTheApplicationsCuratorClient() {
    InetSocketAddress server = Store.ZOOKEEPER.shared().address();
    Supplier<CuratorFramework> client =
        () -> {
          CuratorFramework curator =
              CuratorFrameworkFactory.newClient(
                  server.getHostString() + ":" + server.getPort(), new RetryOneTime(100));
          curator.start();
          return curator;
        };
    assertRunsOnce(WITHOUT_STORE.withBean(CuratorFramework.class, client));
  }

  @Test
  void usesTheApplicationsHazelcastInstance() {
    HazelcastInstance member =
        Hazelcast.newHazelcastInstance(HazelcastMember.config(Loopback.freePort()));
    try {
      assertRunsOnce(WITHOUT_STORE.withBean(HazelcastInstance.class, () -> member));
    } finally {
      member.getLifecycleService().terminate();
    }
  }

  @Test
  void usesTheApplicationsDatabaseWithItsPoolsSchemaAndLogin() {
    String url = Store.POSTGRESQL.url();
    JdbcTemplate database = new JdbcTemplate(new DriverManagerDataSource(url));
    database.execute("create schema shop");
    Supplier<DataSource> lazy =
        () -> {
          HikariDataSource pool = pool(url, 1);
          pool.setSchema("shop");
          pool.setAutoCommit(false);
          return new LazyConnectionDataSourceProxy(pool);
        };
    assertRunsOnce(
        WITHOUT_STORE
            .withBean(DataSource.class, lazy)
            .withPropertyValues("repeatguard.jdbc.table=guard"));
    assertThat(database.queryForObject("select count(*) from shop.guard", int.class)).isOne();
    String connections =
        "select count(*) from pg_stat_activity where backend_type = 'client backend'";
    await().until(() -> database.queryForObject(connections, int.class) == 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "with driver properties", "not Hikari"})
  void logsInAsTheApplicationDoes(String kind) {
    String url = newDatabase() + ";DB_CLOSE_DELAY=-1";
    DriverManagerDataSource unpooled = new DriverManagerDataSource(url, "ann", "p&ss;w%rd");
    new JdbcTemplate(unpooled).execute("select 1");
    HikariDataSource pool = pool(url, 1);
    pool.setUsername("ann");
    pool.setPassword("p&ss;w%rd");
    if (kind.contains("properties")) {
      pool.addDataSourceProperty("LOCK_TIMEOUT", "5000");
    }
    assertRunsOnce(
        WITHOUT_STORE
            .withBean(DataSource.class, () -> kind.contains("not") ? unpooled : pool)
            .withPropertyValues(
                "spring.datasource.url=" + url,
                "spring.datasource.username=ann",
                "spring.datasource.password=p&ss;w%rd"));
  }

  /** Stands in for a driver such as {@code jdbc-secretsmanager:}, which wraps another. */
  public static final class WrappingDriver extends org.h2.Driver {
    @Override
    public boolean acceptsURL(String url) {
      return url.startsWith("jdbc-vault:") || url.startsWith("jdbc:mysql+srv:");
    }

    @Override
    public Connection connect(String url, Properties login) throws SQLException {
      return acceptsURL(url)
          ? super.connect("jdbc:h2:mem:" + url.hashCode() + ";DB_CLOSE_DELAY=-1", login)
          : null;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc-vault:postgresql://db/shop, true",
    "jdbc-vault:mysql://db/shop, false",
    "jdbc:mysql+srv://db/shop, true"
  })
  void opensAUrlThatOnlyTheApplicationsDriverKnows(String url, boolean hikari) {
    HikariDataSource pool = pool(url, 1);
    pool.setUsername("ann");
    pool.setDriverClassName(WrappingDriver.class.getName());
    assertRunsOnce(
        WITHOUT_STORE
            .withBean(DataSource.class, () -> hikari ? pool : new DriverManagerDataSource(url))
            .withPropertyValues(
                "spring.datasource.url=" + url,
                "spring.datasource.driver-class-name=" + WrappingDriver.class.getName()));
  }

  @Test
  void opensMySqlsSchemeThroughMariaDbsDriver() {
    HikariDataSource pool =
        pool(Store.MARIADB.url().replace("mariadb", "mysql") + "&permitMysqlScheme", 1);
    pool.setUsername("repeatguard");
    assertRunsOnce(WITHOUT_STORE.withBean(DataSource.class, () -> pool));
  }

  @Test
  void acceptsAnH2ThatDelaysItsWritesOnlyWhenToldTo(@TempDir Path folder) {
    HikariDataSource pool = pool("jdbc:h2:" + folder.resolve("db") + ";WRITE_DELAY=500", 1);
    pool.setUsername("ann");
    ApplicationContextRunner delayed = WITHOUT_STORE.withBean(DataSource.class, () -> pool);
    assertThat(failureOf(delayed)).contains("repeatguard.accept-loss=true");
    assertRunsOnce(delayed.withPropertyValues("repeatguard.accept-loss=true"));
  }

  @Test
  void usesALockProviderBeanBeforeAnyClient() {
    WITHOUT_STORE
        .withBean(InMemoryLockProvider.class, InMemoryLockProvider::new)
        .withBean(DataSource.class, () -> pool(newDatabase(), 1))
        .run(
            context -> {
              runIn(context);
              try (RepeatGuard other = RepeatGuard.of(context.getBean(LockProvider.class))) {
                assertThat(other.inspect(key)).isPresent();
              }
            });
  }

  @Test
  void theApplicationsOwnGuardNeedsNoStoreAndServesTheAnnotation() {
    WITHOUT_STORE
        .withBean(
            RepeatGuard.class,
            () -> RepeatGuard.inMemory().with(p -> p.withWindow(Duration.ofHours(1))))
        .withBean(AnnotationTest.OtherShop.class)
        .run(
            context -> {
              context.getBean(AnnotationTest.OtherShop.class).add(1);
              Contexts.assertRepeat(() -> context.getBean(AnnotationTest.OtherShop.class).add(1));
            });
  }

  @Test
  void noStoreStopsStartUp() {
    assertThat(failureOf(WITHOUT_STORE)).contains("no store", "repeatguard.url");
    assertThat(failureOf(WITHOUT_STORE.withBean(LazyInitializationBeanFactoryPostProcessor.class)))
        .contains("no store");
    assertThat(failureOf(WITHOUT_STORE.withPropertyValues("repeatguard.provider=mongo")))
        .contains("repeatguard.provider=mongo", "zookeeper");
  }

  @Test
  void aClientWithoutItsProviderStopsStartUpAndNamesTheDependency() {
    assertThat(
            failureOf(
                WITHOUT_STORE
                    .withClassLoader(new FilteredClassLoader(JdbcLockProvider.class))
                    .withBean(DataSource.class, () -> pool(newDatabase(), 1))))
        .contains("repeatguard-provider-jdbc");
  }

  @Test
  void severalStoresStopStartUpUntilOneIsChosen() {
    ApplicationContextRunner both =
        WITHOUT_STORE
            .withBean("orders", DataSource.class, () -> pool(newDatabase(), 1))
            .withBean(
                "cache",
                UnifiedJedis.class,
                () -> RedisClient.create(URI.create(Store.REDIS.url())));
    assertThat(failureOf(both)).contains("'orders'", "'cache'", "repeatguard.provider");
    assertRunsOnce(both.withPropertyValues("repeatguard.provider= REDIS "));

    ApplicationContextRunner jdbc = both.withPropertyValues("repeatguard.provider=jdbc");
    Supplier<DataSource> second = () -> pool(newDatabase(), 1);
    assertThat(failureOf(jdbc.withBean("reports", DataSource.class, second)))
        .contains("'reports'", "@Primary");
    jdbc.withBean("reports", DataSource.class, second, bean -> bean.setPrimary(true))
        .run(context -> assertThat(runIn(context).ran()).isTrue());
  }

  @Test
  void anInMemoryDatabaseThatNobodyChoseStopsStartUp() {
    assertThat(failureOf(WITHOUT_STORE.withBean(DataSource.class, () -> pool(newDatabase(), 1))))
        .contains("in memory", "repeatguard.provider=jdbc");
  }

  @Test
  void aBadUrlStopsStartUpAndShowsNoPassword() {
    assertThat(
            failureOf(
                WITHOUT_STORE.withPropertyValues("repeatguard.url=reddis://ann:hunter2@127.0.0.1")))
        .contains("reddis://")
        .doesNotContain("hunter2");
  }

  @Test
  void thePolicyComesFromPropertiesAsPeopleTypeThemAndThenFromCustomizers() {
    WITHOUT_STORE
        .withPropertyValues(
            "repeatguard.provider=in-memory", "repeatguard.lease=5 S", "repeatguard.id-window=PT1H")
        .withUserConfiguration(KeepTimeouts.class)
        .run(
            context -> {
              Policy policy = context.getBean(RepeatGuard.class).policy();
              assertThat(policy.lease()).hasSeconds(5);
              assertThat(policy.idWindow()).hasHours(1);
              assertThat(policy.keepOnFailure()).accepts(new SocketTimeoutException());
            });
    assertThat(failureOf(Contexts.IN_MEMORY.withPropertyValues("repeatguard.lease=30")))
        .contains("repeatguard.lease");
  }

  static class KeepTimeouts {
    @Bean
    RepeatGuardCustomizer keepTimeouts() {
      return guard ->
          guard.policy(p -> p.withKeepOnFailure(SocketTimeoutException.class::isInstance));
    }
  }

  /** The second context stands for a second JVM. */
  private void assertRunsOnce(ApplicationContextRunner application) {
    application.run(
        context -> assertThat(runIn(context)).isEqualTo(new Outcome.Ran<>("ran", true)));
    application.run(context -> assertThat(runIn(context)).isInstanceOf(Outcome.AlreadyDone.class));
  }

  private Outcome<String> runIn(ApplicationContext context) {
    return context.getBean(RepeatGuard.class).tryRun(key, () -> "ran");
  }
}
