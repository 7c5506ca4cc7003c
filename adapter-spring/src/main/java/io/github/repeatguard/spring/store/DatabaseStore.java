package io.github.repeatguard.spring.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.jdbc.JdbcLockProvider;
import io.github.repeatguard.spring.RepeatGuardProperties;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/**
 * Opens the application's database through a small pool of the guard's own. In the application's
 * pool, transactions that wait for the guard could hold the very connections that it needs.
 */
final class DatabaseStore {
  private static final Pattern IN_MEMORY = Pattern.compile("(?i)\\s*jdbc:h2:mem:");

  /** A driver's own scheme with plain hosts and options, which the provider reads as it would. */
  private static final Pattern PLAIN_URL =
      Pattern.compile(
          "jdbc:h2:.+|jdbc:(postgresql|mysql|mariadb)://[\\w.:,\\[\\]-]+/[\\w-]*(\\?\\w+=[^&]*(&\\w+=[^&]*)*)?");

  private static final Pattern PLAIN_DRIVER =
      Pattern.compile(
          "org\\.(h2|postgresql|mariadb\\.jdbc)\\.Driver|com\\.mysql\\.cj\\.jdbc\\.Driver");

  private final RepeatGuardProperties properties;
  private final Environment environment;

  DatabaseStore(RepeatGuardProperties properties, Environment environment) {
    this.properties = properties;
    this.environment = environment;
  }

  ChosenStore open(DataSource application) {
    String typedUrl = environment.getProperty("spring.datasource.url", "");
    HikariConfig pool = hikariBehind(application);
    if (pool == null && typedUrl.isBlank()) {
      throw new IllegalStateException(
          "RepeatGuard cannot open a pool of its own on the database behind the application's "
              + application.getClass().getSimpleName()
              + ". Set repeatguard.url or spring.datasource.url. In a test, set"
              + " repeatguard.provider=in-memory.");
    } else if (pool == null) {
      pool = new HikariConfig();
      pool.setJdbcUrl(typedUrl.strip());
      pool.setUsername(environment.getProperty("spring.datasource.username"));
      pool.setPassword(environment.getProperty("spring.datasource.password"));
      Optional.ofNullable(environment.getProperty("spring.datasource.driver-class-name"))
          .ifPresent(pool::setDriverClassName);
    }
    String url = Objects.toString(pool.getJdbcUrl(), "");
    checkShared(url, typedUrl);
    // From a URL, the provider sets the driver's time-outs, so a lone caller can send by itself.
    JdbcLockProvider.Builder builder =
        needsOnlyLogin(pool, url)
            ? JdbcLockProvider.builder(url).user(pool.getUsername()).password(pool.getPassword())
            : JdbcLockProvider.builderLike(pool);
    RepeatGuardProperties.Jdbc settings = properties.jdbc();
    if (!settings.table().isBlank()) {
      builder.table(settings.table().strip());
    }
    if (!settings.schema().isBlank()) {
      builder.schema(settings.schema().strip());
    }
    return open(builder.maxConnections(settings.maxConnections()));
  }

  /** Opens {@code repeatguard.url}, which names its own table. */
  ChosenStore openUrl() {
    return open(JdbcLockProvider.builder(properties.url()));
  }

  private static boolean needsOnlyLogin(HikariConfig pool, String url) {
    String driver = pool.getDriverClassName();
    return PLAIN_URL.matcher(url).matches()
        && (driver == null || PLAIN_DRIVER.matcher(driver).matches())
        && pool.getUsername() != null
        && pool.getDataSourceProperties().isEmpty()
        && Stream.of(pool.getSchema(), pool.getCatalog(), pool.getConnectionInitSql())
            .allMatch(Objects::isNull);
  }

  /** A property at its default leaves the choice to the URL. */
  private ChosenStore open(JdbcLockProvider.Builder builder) {
    if (!properties.jdbc().createTable()) {
      builder.createTable(false);
    }
    if (properties.acceptLoss()) {
      builder.acceptLoss(true);
    }
    return ChosenStore.owning(builder.build());
  }

  private void checkShared(String url, String typedUrl) {
    if (!IN_MEMORY.matcher(url).lookingAt()) {
      return;
    } else if (properties.provider().isBlank() && !IN_MEMORY.matcher(typedUrl).lookingAt()) {
      throw new IllegalStateException(
          "The application's database is in memory, as Spring Boot's is when no URL is set, so"
              + " RepeatGuard would guard this JVM alone. Set spring.datasource.url or"
              + " repeatguard.url to a shared store, or accept it with repeatguard.provider=jdbc.");
    }
    Log.warn("RepeatGuard's database is in memory, so it guards this JVM alone");
  }

  private static @Nullable HikariDataSource hikariBehind(DataSource dataSource) {
    try {
      return dataSource.isWrapperFor(HikariDataSource.class)
          ? dataSource.unwrap(HikariDataSource.class)
          : null;
    } catch (SQLException | IllegalStateException e) {
      // A routing DataSource with no default has no pool outside a request.
      return null;
    }
  }
}
