package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;

class ManualTest {
  @Test
  void itShowsTheDdlThatTheProviderRuns() throws IOException {
    String manual = Files.readString(Path.of("../docs/stores/jdbc.md"));
    TableName name = TableName.DEFAULT;
    Stream.of(
            new H2Dialect(name, false),
            new PostgresDialect(name, false),
            new MariaDbDialect(name, false, false),
            new MySqlDialect(name, false, false))
        .forEach(dialect -> assertThat(manual).contains("```sql\n" + dialect.ddl() + "```"));
  }

  @Test
  void itsSampleWithAUrlWorks() {
    String url = "jdbc:h2:mem:own";
    String user = "app";
    String password = "secret";
    JdbcLockProvider provider =
        JdbcLockProvider.builder(url).user(user).password(password).table("request_keys").build();
    try (provider) {
      assertThat(provider.acquire("key", entry("a"), LONG)).isEqualTo(entry("a"));
    }
  }

  @Test
  void itsSampleWithADataSourceWorks() {
    JdbcDataSource dataSource = new JdbcDataSource();
    dataSource.setURL("jdbc:h2:mem:borrowed;DB_CLOSE_DELAY=-1");
    JdbcLockProvider provider = JdbcLockProvider.of(dataSource);
    try (provider) {
      assertThat(provider.acquire("key", entry("a"), LONG)).isEqualTo(entry("a"));
    }
  }
}
