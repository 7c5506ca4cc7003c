package io.github.repeatguard.bootversions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.redis.RedisLockProvider;
import io.github.repeatguard.redisson.RedissonLockProvider;
import io.github.repeatguard.spring.RepeatGuardAutoConfiguration;
import io.github.repeatguard.testsupport.LocalServer;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisNode;
import io.github.repeatguard.testsupport.TestCa;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** An application with Spring Data Redis, and no setting of RepeatGuard's that names a store. */
class SpringDataRedisTest {
  private static final String BOOT_3 = "org.springframework.boot.autoconfigure.data.redis.Redis";
  private static final String BOOT_4 =
      "org.springframework.boot.data.redis.autoconfigure.DataRedis";
  private static final String PASSWORD = "p@ss:/?%";
  private static final TestCa AUTHORITY = new TestCa();

  private static final ApplicationContextRunner BOTH_PROVIDERS =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  SslAutoConfiguration.class,
                  Checks.firstPresent(BOOT_3 + "AutoConfiguration", BOOT_4 + "AutoConfiguration"),
                  RepeatGuardAutoConfiguration.class));
  private static final ApplicationContextRunner APPLICATION =
      BOTH_PROVIDERS.withClassLoader(new FilteredClassLoader(RedissonLockProvider.class));

  @ParameterizedTest
  @ValueSource(strings = {"redis", "redisson"})
  void itsLoginDatabaseAndSslBundleWithAClientCertificateApply(String provider) {
    try (RedisNode redis = RedisNode.start(new RedisNode.Settings("admin", AUTHORITY, Map.of()))) {
      redis.call("ACL", "SETUSER", "shop", "on", ">" + PASSWORD, "~*", "+@all");
      redis.call("CONFIG", "SET", "tls-auth-clients", "yes");
      String bundle = "spring.ssl.bundle.pem.cache.";
      Path files = redis.server().folder();
      BOTH_PROVIDERS
          .withPropertyValues(
              "repeatguard.provider=" + provider,
              bundle + "truststore.certificate=file:" + AUTHORITY.certificate(),
              bundle + "keystore.certificate=file:" + files.resolve("server.pem"),
              bundle + "keystore.private-key=file:" + files.resolve("server.key"))
          .withPropertyValues(
              redis(
                  "host=localhost",
                  "port=" + redis.port(),
                  "username=shop",
                  "password=" + PASSWORD,
                  "database=3",
                  "ssl.bundle=cache"))
          .run(
              context -> {
                Checks.assertGuards(context.getBean(RepeatGuard.class));
                assertThat(context.getBean(StringRedisTemplate.class).keys("*")).hasSize(1);
              });
    }
  }

  @Test
  void aRedissUrlMeansTlsWithTheJvmsTrustStore() {
    try (LocalServer redis = LocalServer.redis().tls(AUTHORITY).start()) {
      APPLICATION
          .withPropertyValues(redis("url=" + redis.url()))
          .run(
              context ->
                  assertThatThrownBy(context.getBean(RepeatGuard.class)::ping)
                      .hasStackTraceContaining("PKIX"));
    }
  }

  @Test
  void itsSentinelsLeadToThePrimaryAndItsDatabase() {
    assertGuards(
        APPLICATION.withPropertyValues(
            redis(
                "sentinel.master=main",
                "sentinel.nodes=" + RedisServers.at(RedisServers.SENTINEL.port()),
                "database=5")));
    assertThat(RedisServers.PRIMARY.text("INFO", "keyspace")).contains("db5:keys=1");
  }

  @Test
  void itsClusterIsUsed() {
    assertGuards(
        APPLICATION.withPropertyValues(
            redis("cluster.nodes=" + RedisServers.at(RedisServers.clusterPort()))));
  }

  /** {@code @ServiceConnection} and Docker Compose register such a bean. */
  @Test
  void aBeanWithConnectionDetailsWinsOverTheProperties() throws Exception {
    Class<?> type = Checks.firstPresent(BOOT_3 + "ConnectionDetails", BOOT_4 + "ConnectionDetails");
    Object server =
        Class.forName(type.getName() + "$Standalone")
            .getMethod("of", String.class, int.class, int.class)
            .invoke(null, Loopback.HOST, RedisServers.PRIMARY.port(), 6);
    InvocationHandler details =
        (proxy, method, arguments) ->
            method.getName().equals("getStandalone")
                ? server
                : method.isDefault() ? null : method.invoke(server, arguments);
    assertGuards(
        withProxyBean(type, details)
            .withPropertyValues(redis("host=" + Loopback.HOST, "port=" + Loopback.freePort())));
    assertThat(RedisServers.PRIMARY.text("INFO", "keyspace")).contains("db6:keys=1");
  }

  @Test
  void anUnfitServerStopsStartUpUntilThePropertiesAcceptIt() {
    try (LocalServer stock =
        LocalServer.redis()
            .option("maxmemory", "50mb")
            .option("maxmemory-policy", "allkeys-lru")
            .start()) {
      ApplicationContextRunner application =
          APPLICATION.withPropertyValues(redis("url=" + stock.url()));
      assertStops(application, "repeatguard.redis.accept-eviction", "repeatguard.accept-loss");
      assertGuards(
          application.withPropertyValues(
              "repeatguard.redis.accept-eviction=true",
              "repeatguard.accept-loss=true",
              "repeatguard.redis.replicas=0"));
    }
  }

  @Test
  void startUpStopsWhereTheStoreWouldBeAGuess() {
    String[] unused = redis("host=" + Loopback.HOST, "port=" + Loopback.freePort());
    assertStops(
        BOTH_PROVIDERS.withPropertyValues(unused), "more than one store", "repeatguard.provider");
    assertStops(
        BOTH_PROVIDERS
            .withPropertyValues(unused)
            .withClassLoader(
                new FilteredClassLoader(RedisLockProvider.class, RedissonLockProvider.class)),
        "repeatguard-provider-redis");
    assertStops(
        APPLICATION.withBean(
            "cache",
            LettuceConnectionFactory.class,
            () -> new LettuceConnectionFactory(Loopback.HOST, RedisServers.PRIMARY.port())),
        "its own beans [cache]");
  }

  private static <T> ApplicationContextRunner withProxyBean(
      Class<T> type, InvocationHandler handler) {
    return APPLICATION.withBean(
        type,
        () ->
            type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler)));
  }

  private static String[] redis(String... settings) {
    return Stream.of(settings).map("spring.data.redis."::concat).toArray(String[]::new);
  }

  private static void assertGuards(ApplicationContextRunner application) {
    application.run(context -> Checks.assertGuards(context.getBean(RepeatGuard.class)));
  }

  private static void assertStops(ApplicationContextRunner application, String... words) {
    application.run(
        context -> assertThat(context).getFailure().rootCause().hasMessageContainingAll(words));
  }
}
