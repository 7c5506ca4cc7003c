package io.github.repeatguard.spring.store;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.jdbc.JdbcLockProvider;
import io.github.repeatguard.spring.RepeatGuardProperties;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.Objects;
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
  private static final System.Logger LOG = System.getLogger(DatabaseStore.class.getName());
  private static final Pattern IN_MEMORY = Pattern.compile("(?i)\\s*jdbc:h2:mem:");

  private static final Pattern WRAPPED_DRIVER =
      Pattern.compile("jdbc:[\\w-]+:(h2|postgresql|mysql|mariadb):");

  private final RepeatGuardProperties.Jdbc settings;
  private final Environment environment;
  private final boolean named;

  /** {@code named} says whether {@code repeatguard.provider} asks for the database. */
  DatabaseStore(RepeatGuardProperties.Jdbc settings, Environment environment, boolean named) {
    this.settings = settings;
    this.environment = environment;
    this.named = named;
  }

  ChosenStore open(DataSource application) {
    String typedUrl = environment.getProperty("spring.datasource.url", "");
    HikariDataSource hikari = hikariBehind(application);
    if (hikari != null) {
      String url = Objects.toString(hikari.getJdbcUrl(), "");
      checkShared(url, typedUrl);
      return needsOnlyLogin(hikari, url)
          ? openAt(url, hikari.getUsername(), hikari.getPassword())
          : open(JdbcLockProvider.builderLike(hikari));
    } else if (typedUrl.isBlank()) {
      throw new IllegalStateException(
          "RepeatGuard cannot open a pool of its own on the database behind the application's "
              + application.getClass().getSimpleName()
              + ". Set repeatguard.url or spring.datasource.url. In a test, set"
              + " repeatguard.provider=in-memory.");
    }
    checkShared(typedUrl, typedUrl);
    return openAt(
        typedUrl,
        environment.getProperty("spring.datasource.username"),
        environment.getProperty("spring.datasource.password"));
  }

  private static boolean needsOnlyLogin(HikariDataSource pool, String url) {
    return !url.isEmpty()
        && !WRAPPED_DRIVER.matcher(url).lookingAt()
        && pool.getUsername() != null
        && pool.getDataSourceProperties().isEmpty()
        && Stream.of(pool.getSchema(), pool.getCatalog(), pool.getConnectionInitSql())
            .allMatch(Objects::isNull);
  }

  /** The provider's own pool is the faster one for a lone caller. */
  private ChosenStore openAt(String url, @Nullable String user, @Nullable String password) {
    return open(JdbcLockProvider.builder(url).user(user).password(password));
  }

  private ChosenStore open(JdbcLockProvider.Builder builder) {
    if (!settings.table().isBlank()) {
      builder.table(settings.table().strip());
    }
    if (!settings.schema().isBlank()) {
      builder.schema(settings.schema().strip());
    }
    return ChosenStore.owning(builder.maxConnections(settings.maxConnections()).build());
  }

  private void checkShared(String url, String typedUrl) {
    if (!IN_MEMORY.matcher(url).lookingAt()) {
      return;
    } else if (!named && !IN_MEMORY.matcher(typedUrl).lookingAt()) {
      throw new IllegalStateException(
          "The application's database is in memory, as Spring Boot's is when no URL is set, so"
              + " RepeatGuard would guard this JVM alone. Set spring.datasource.url or"
              + " repeatguard.url to a shared store, or accept it with repeatguard.provider=jdbc.");
    }
    LOG.log(Level.WARNING, "RepeatGuard's database is in memory, so it guards this JVM alone");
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
