package io.github.repeatguard.jdbc;

import static io.github.repeatguard.jdbc.TestTable.LONG;
import static io.github.repeatguard.jdbc.TestTable.entry;
import static io.github.repeatguard.jdbc.TestTable.withOption;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Store;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** For each URL that it reads, acquires one key and prints the winner's token. */
  public static final class Starter {
    public static void main(String[] arguments) throws IOException {
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String url; (url = input.readLine()) != null; ) {
        try (JdbcLockProvider provider = JdbcLockProvider.builder(url).build()) {
          System.out.println(provider.acquire("key", entry(arguments[0]), LONG).token());
        }
      }
    }

    private Starter() {}
  }

  @Test
  void tenJvmsThatStartAtOnceOnAnEmptyDatabaseAgreeOnOneWinner() {
    List<ChildJvm> jvms = new ArrayList<>();
    try {
      for (int i = 0; i < 10; i++) {
        // One after another, so that loading classes does not use up a call's time.
        ChildJvm jvm = ChildJvm.start(Starter.class, "jvm" + i);
        jvms.add(jvm);
        for (Store store : TestTable.stores()) {
          jvm.send(store.url());
          jvm.nextLine(PATIENCE);
        }
      }
      for (Store store : TestTable.stores()) {
        for (int round = 0; round < 3; round++) {
          String url = TestTable.on(store).url();
          jvms.forEach(jvm -> jvm.send(url));
          assertThat(jvms.stream().map(jvm -> jvm.nextLine(PATIENCE)).distinct()).hasSize(1);
        }
      }
    } finally {
      jvms.forEach(ChildJvm::close);
    }
  }

  @OnEachDatabase
  void aUserWhoMayNotCreateTheTableIsGivenDdlThatCuresIt(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    String user = TestTable.unique();
    boolean innoDb = store == Store.MARIADB || store == Store.MYSQL;
    table.execute("CREATE USER %s %s 'pw';".formatted(user, innoDb ? "IDENTIFIED BY" : "PASSWORD"));
    if (innoDb) {
      table.execute("GRANT SELECT ON repeatguard.* TO " + user);
    }
    try (JdbcLockProvider provider =
        JdbcLockProvider.builder(table.url()).acceptLoss(true).user(user).password("pw").build()) {
      assertThatThrownBy(() -> provider.acquire("key", entry("a"), LONG))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining(table.dialect().ddl());

      table.execute(table.dialect().ddl());
      // Short of any right, a key could be taken and then not recorded or removed.
      for (String right : List.of("SELECT", "INSERT", "UPDATE", "DELETE")) {
        assertThatThrownBy(() -> provider.acquire("key", entry("b"), LONG))
            .hasMessageContaining("grant SELECT, INSERT, UPDATE and DELETE");
        assertThatThrownBy(() -> provider.read("key")).isInstanceOf(StoreException.class);
        table.execute("GRANT " + right + " ON {table} TO " + user);
      }
      assertThat(provider.acquire("key", entry("a"), LONG)).isEqualTo(entry("a"));
    }
  }

  @OnEachDatabase
  void aTableOfAnotherShapeIsRefusedAndLeftAlone(Store store) {
    TestTable table = TestTable.on(store);
    table.execute("CREATE TABLE {table} (name VARCHAR(9)); INSERT INTO {table} VALUES ('mine');");
    try (JdbcLockProvider provider = table.provider()) {
      assertThatThrownBy(() -> provider.acquire("key", entry("a"), LONG))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("CREATE TABLE");
    }
    assertThat(table.count("name = 'mine'")).isOne();
  }

  @OnEachDatabase
  void aTableWithoutItsPrimaryKeyIsRefusedBecauseEveryAcquireWouldWin(Store store)
      throws Exception {
    TestTable table = TestTable.on(store);
    table.execute(table.dialect().ddl().replace(" PRIMARY KEY", ""));
    try (JdbcLockProvider provider = table.provider()) {
      assertThatThrownBy(() -> provider.acquire("key", entry("a"), LONG))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("PRIMARY KEY");
    }
  }

  @OnEachDatabase
  void neitherThePurgeNorAProviderThatIsToldNotToCreatesTheTable(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    Database purger = TestTable.database(table.url());
    try (JdbcLockProvider provider =
        JdbcLockProvider.builder(withOption(table.url(), "repeatguardCreateTable=False")).build()) {
      new Purge(purger).run();
      assertThatThrownBy(() -> provider.read("key")).hasMessageContaining(table.dialect().ddl());
      table.execute(table.dialect().ddl());
      assertThat(provider.read("key")).isEmpty();
    } finally {
      purger.close();
    }
  }

  @OnEachDatabase
  void aRowThatSomethingElseWroteIsUnreadableAndFailsNoOtherKey(Store store) throws Exception {
    TestTable table = TestTable.on(store);
    table.execute(table.dialect().ddl().replace(" NOT NULL", ""));
    table.execute("INSERT INTO {table} (entry_key, token) VALUES ('foreign', 'a')");
    try (JdbcLockProvider provider = table.provider();
        OpenTransaction tx = OpenTransaction.begin(provider, table.connect())) {
      assertThatThrownBy(() -> provider.acquire("foreign", entry("b"), LONG))
          .isInstanceOf(UnreadableEntryException.class);
      assertThatThrownBy(() -> provider.read("foreign"))
          .isInstanceOf(UnreadableEntryException.class);
      assertThatThrownBy(() -> tx.acquireAll(List.of("foreign", "key"), "b"))
          .isInstanceOf(UnreadableEntryException.class);
      assertThat(tx.acquire("key", "c")).isEqualTo(entry("b"));
    }
  }

  @OnEachDatabase
  void aDroppedTableIsCreatedAgain(Store store) {
    TestTable table = TestTable.on(store);
    try (JdbcLockProvider provider = table.provider()) {
      provider.acquire("key", entry("a"), LONG);
      table.execute("DROP TABLE {table}");
      assertThat(provider.acquire("key", entry("b"), LONG)).isEqualTo(entry("b"));
    }
  }

  @OnEachDatabase
  void theBuilderAndTheUrlNameTheSameSchemaAndTable(Store store) {
    String schema = TestTable.unique();
    String url = withOption(store.url(), "repeatguardSchema=" + schema);
    try (JdbcLockProvider fromUrl =
            JdbcLockProvider.builder(withOption(url, "REPEATGUARDTABLE = My_Keys")).build();
        JdbcLockProvider built =
            JdbcLockProvider.builder(store.url()).schema(schema).table(" My_Keys").build()) {
      assertThatThrownBy(() -> built.read("key")).hasMessageContaining(schema + ".My_Keys");
      TestTable.on(store).execute("CREATE SCHEMA " + schema);

      fromUrl.acquire("key", entry("a"), LONG);
      assertThat(built.acquire("key", entry("b"), LONG)).isEqualTo(entry("a"));
      assertThat(new TestTable(store, schema + ".My_Keys").count("token = 'a'")).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "1st", "a.b", "a b", "t; DROP TABLE orders", "\"t\"", "tä"})
  void aNameThatIsNotPlainIsRefused(String name) {
    JdbcLockProvider.Builder builder = JdbcLockProvider.builder("jdbc:h2:mem:names");
    assertThatIllegalArgumentException().isThrownBy(() -> builder.table(name));
    assertThatIllegalArgumentException().isThrownBy(() -> builder.schema(name));
  }

  @OnEachDatabase
  void aTableWrittenByVersion01StillWorks(Store store) throws IOException {
    String file =
        switch (store) {
          case H2 -> "h2";
          case POSTGRESQL -> "postgresql";
          default -> "mysql";
        };
    TestTable table = TestTable.on(store);
    String script = Files.readString(Path.of("src/test/resources/tables/0.1-" + file + ".sql"));
    table.execute(script.replace("repeatguard_entries", table.name()));
    try (JdbcLockProvider provider = table.provider()) {
      Entry held = new Entry("holder", new byte[] {0, 1, 39, 92, -1});
      assertThat(provider.acquire("app:live", entry("a"), LONG)).isEqualTo(held);
      assertThat(provider.replace("app:live", "holder", entry("b"), LONG)).isTrue();
      assertThat(provider.read("app:empty")).contains(new Entry("empty", new byte[0]));
      for (String free : List.of("app:expired", "app:released", "app:never-held")) {
        assertThat(provider.replace(free, "holder", entry("c"), LONG)).isFalse();
        assertThat(provider.acquire(free, entry("c"), LONG)).isEqualTo(entry("c"));
      }
    }
  }
}
