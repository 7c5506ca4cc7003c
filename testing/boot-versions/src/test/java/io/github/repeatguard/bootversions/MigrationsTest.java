package io.github.repeatguard.bootversions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spring.RepeatGuardAutoConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.io.ClassPathResource;

/** A bean that calls the guard while it is being created, on an empty database. */
@Tag("migrations")
class MigrationsTest {
  @TempDir Path folder;

  private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";

  static class EarlyCaller {
    EarlyCaller(RepeatGuard guard) {
      Checks.assertGuards(guard);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void flywayFindsTheSchemaEmpty(boolean ownUrl) throws IOException {
    Files.writeString(folder.resolve("V1__orders.sql"), "CREATE TABLE orders (id INT);");
    withFlyway()
        .withPropertyValues("repeatguard.url=" + (ownUrl ? url + ";USER=sa" : ""))
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void flywayCanCreateTheTableFromTheDdlInTheJar() throws IOException {
    Files.writeString(folder.resolve("V1__repeatguard.sql"), ddl());
    withFlyway()
        .withPropertyValues("repeatguard.jdbc.create-table=false")
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void liquibaseCanCreateTheTable() throws IOException {
    Path changes = folder.resolve("changes.sql");
    Files.writeString(changes, "--liquibase formatted sql\n--changeset app:1\n" + ddl());
    application("Liquibase")
        .withSystemProperties("liquibase.analytics.enabled=false")
        .withPropertyValues(
            "spring.liquibase.change-log=file:" + changes,
            "spring.liquibase.analytics-enabled=false")
        .run(context -> assertThat(context).hasNotFailed());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withCreationOffAMissingTableIsReportedWithItsDdl(boolean ownUrl) {
    withFlyway()
        .withPropertyValues(
            "repeatguard.jdbc.create-table=false",
            "repeatguard.url=" + (ownUrl ? url + ";USER=sa" : ""))
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasStackTraceContaining("set not to create it")
                    .hasStackTraceContaining("CREATE TABLE"));
  }

  private ApplicationContextRunner withFlyway() {
    return application("Flyway").withPropertyValues("spring.flyway.locations=filesystem:" + folder);
  }

  private ApplicationContextRunner application(String tool) {
    return new ApplicationContextRunner()
        .withBean(EarlyCaller.class)
        .withConfiguration(
            AutoConfigurations.of(
                autoConfiguration("jdbc", "DataSource"),
                autoConfiguration(tool.toLowerCase(Locale.ROOT), tool),
                RepeatGuardAutoConfiguration.class))
        .withPropertyValues("spring.datasource.url=" + url, "spring.datasource.username=sa");
  }

  private static Class<?> autoConfiguration(String module, String name) {
    return Checks.firstPresent(
        "org.springframework.boot.autoconfigure.%s.%sAutoConfiguration".formatted(module, name),
        "org.springframework.boot.%s.autoconfigure.%sAutoConfiguration".formatted(module, name));
  }

  /** Without IF NOT EXISTS, the migration fails if the guard came first. */
  private static String ddl() throws IOException {
    return new ClassPathResource("io/github/repeatguard/jdbc/schema-h2.sql")
        .getContentAsString(UTF_8)
        .replace("IF NOT EXISTS ", "");
  }
}
