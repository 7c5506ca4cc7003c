package io.github.repeatguard.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '  JDBC:PostgreSQL://db:5432/Shop '       | jdbc:postgresql://db:5432/Shop
          jdbc:postgresql://db/shop/                | jdbc:postgresql://db/shop
          jdbc:postgresql://db                      | jdbc:postgresql://db/
          jdbc:postgresql:shop                      | jdbc:postgresql:shop
          jdbc: postgresql:// a : 1, [::1]:2 /shop  | jdbc:postgresql://a:1,[::1]:2/shop
          jdbc:MariaDB:Sequential://a,b/shop ? x=1  | jdbc:mariadb:sequential://a,b/shop
          jdbc:mysql://address=(host=a)(port=1)/db  | jdbc:mysql://address=(host=a)(port=1)/db
          jdbc:MySQL+srv://db.example/shop          | jdbc:mysql+srv://db.example/shop
          jdbc:mysql://db/shop?permitMysqlScheme    | jdbc:mariadb://db/shop
          JDBC:H2:MEM:Shop ; MODE=MySQL             | jdbc:h2:mem:Shop
          jdbc:h2:TCP://db:9092/~/shop/             | jdbc:h2:tcp://db:9092/~/shop
          jdbc:h2:tcp://db//var/me@work/shop        | jdbc:h2:tcp://db//var/me@work/shop
          jdbc:h2:./my data/shop                    | jdbc:h2:./my data/shop
          """)
  void aUrlAsPeopleTypeItWorksLikeTheCleanForm(String typed, String address) {
    assertThat(JdbcUrl.parse(typed).address()).isEqualTo(address);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db/shop?User=me&PASSWORD=p%26%40w+d | p&@w d
          jdbc:postgresql://db/shop?user=me&password=p@w=d/     | p@w=d/
          jdbc:postgresql://me:p@w:/+%3F@db/shop                | p@w:/+?
          jdbc:mysql://db/shop? user = me & password = 50%25    | 50%
          jdbc:mariadb://db/shop?user=me&password=50%+          | 50%+
          jdbc:h2:tcp://db/shop;USER=me;PASSWORD=a\\;b&c        | a;b&c
          """)
  void theLoginIsReadAsTheDriverWouldAndKeptOutOfTheAddress(String typed, String password) {
    JdbcUrl url = JdbcUrl.parse(typed);
    assertThat(url.options()).containsEntry("user", "me").containsEntry("password", password);
    assertThat(url.address()).endsWith("://db/shop").isEqualTo(url.toString());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:oracle:thin:me/secret@db:1521/shop            | it must start with
          jdbc:sqlserver://db;password=secret                | it must start with
          jdbc:postgresql:/db/shop?password=secret           | //host:port/database
          jdbc:postgresql://db:port/shop?password=secret     | host:port
          jdbc:postgresql://db:70000/shop?password=secret    | from 1 to 65535
          jdbc:postgresql://me:secret?x@db/shop              | host:port
          jdbc:postgresql://db/shop;password=secret          | options follow a ?
          jdbc:postgresql://db/shop&password=secret          | options follow a ?
          jdbc:postgresql://db/shop&password=x@secret        | options follow a ?
          jdbc:postgresql://db/shop?password=secret%         | %25
          jdbc:mariadb://db/shop?password=x&secret           | name=value
          jdbc:mysql://db/shop?repeatguardTabel=t            | repeatguardTable
          jdbc:h2:mem:;PASSWORD=secret                       | jdbc:h2:mem:name
          jdbc:h2:tcp://db/mem:;PASSWORD=secret              | jdbc:h2:mem:name
          jdbc:h2:mem:shop?password=secret                   | semicolon
          """)
  void aBadUrlIsRefusedWithTheCureAndNoPassword(String url, String cure) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JdbcLockProvider.builder(url))
        .withMessageContaining(cure)
        .satisfies(e -> assertThat(TestTable.trace(e)).doesNotContain("secret"));
  }

  @Test
  void anOptionInTheUrlWinsOverADefault() {
    assertThat(JdbcUrl.parse("jdbc:postgresql://db/shop?connectTimeout=1").options())
        .containsEntry("connectTimeout", "1")
        .containsEntry("socketTimeout", "5");
  }

  @Test
  void theFactoryIsFoundAndTakesAnyJdbcUrl() {
    LockProviderFactory factory =
        ServiceLoader.load(LockProviderFactory.class).findFirst().orElseThrow();
    assertThat(factory.name()).isEqualTo("jdbc");
    assertThat(factory.accepts("redis://db")).isFalse();
    assertThat(factory.accepts(" JDBC:H2:mem:found")).isTrue();
    try (LockProvider provider = factory.create(" JDBC:H2:mem:found")) {
      assertThat(provider.read("key")).isEmpty();
    }
  }
}
