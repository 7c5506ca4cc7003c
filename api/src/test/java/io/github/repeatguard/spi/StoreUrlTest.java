package io.github.repeatguard.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoreUrlTest {
  private static StoreUrl parse(String url) {
    return StoreUrl.parse(url, 6379, Set.of("replicas", "accept"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://cache:6379",
        " REDIS://cache/ ",
        "redis://cache",
        "redis://cache:6379//",
        "redis://cache?",
        "redis:// cache : 6379"
      })
  void aUrlAsPeopleTypeItReadsLikeTheCleanOne(String typed) {
    StoreUrl url = parse(typed);
    assertThat(List.of(url.scheme(), url.path())).containsExactly("redis", "");
    assertThat(url.hosts()).containsExactly(InetSocketAddress.createUnresolved("cache", 6379));
  }

  @Test
  void everyPartIsRead() {
    StoreUrl url = parse("redis-sentinel://me:pw@[::1]:1, my_host/master/?Replicas=2&accept=TRUE");
    assertThat(url.hosts())
        .containsExactly(
            InetSocketAddress.createUnresolved("::1", 1),
            InetSocketAddress.createUnresolved("my_host", 6379));
    assertThat(List.of(url.user(), url.password(), url.option("replicas")))
        .map(Optional::orElseThrow)
        .containsExactly("me", "pw", "2");
    assertThat(url.addresses()).containsExactly("[::1]:1", "my_host:6379");
    assertThat(url.path()).isEqualTo("master");
    assertThat(url.flag("accept")).isTrue();
    assertThat(url).hasToString("redis-sentinel://***@[::1]:1, my_host/master/");
  }

  @ParameterizedTest
  @CsvSource({"p@ss/w:rd?#+&=,p@ss/w:rd?#+&=", "p%40ss%25,p@ss%", "pä ss,pä ss"})
  void aPasswordMayHoldAnything(String typed, String meant) {
    assertThat(parse("redis://:" + typed + "@cache").password()).contains(meant);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "me:hunter2@cache",
        "redis:/me:hunter2@cache",
        "redis://hunter2@cache",
        "redis://:hunter2%@cache",
        "redis://:hunter2@",
        "redis://:hunter2@cache:99999",
        "redis://:hunter2@::1",
        "redis://cache?password=hunter2",
        "redis://cache?hunter2",
        "redis://:x?hunter2@cache,",
        "redis://me:hunter2",
        "redis://me:hunter2/cache:6379",
        "redis://:hunter2@c?accept=1&accept=2"
      })
  void aBadUrlIsRefusedWithoutItsPassword(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(typed))
        .withNoCause()
        .withMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://cache/0 S3cr",
        "redis://cache S3cr",
        "redis://cache:6379\tS3cr",
        "redis://cache/0\nS3cr",
        "redis://cache/0\u00a0S3cr",
        "redis://cache/0 -a x@S3cr",
        "redis://cache:6379/0 -a x@S3cr",
        "redis://me:pw@cache S3cr",
        "redis://cache:6379:S3cr",
        "redis://cache:6379S3cr",
        "redis://cache/0#S3cr",
        "redis://cache/0,S3cr",
        "redis://cache/0:S3cr",
        "redis://cache:6379,password=S3cr",
        "redis://:S3cr",
        "redis:S3cr",
        "redis-cli -h cache -a S3cr",
        "redis-cli -u redis://cache --pass S3cr",
        "REDISCLI_AUTH=S3cr redis-cli",
        "mysql -uroot -pS3cr",
        "host=db password=S3cr",
        "cache:6379:S3cr",
        "S3cr",
        "jdbc:oracle:thin:me/S3cr",
        "jdbc:h2:mem:x sa S3cr",
        "jdbc:postgresql://db/app S3cr"
      })
  void aPasswordOutOfItsPlaceIsNeverShown(String typed) {
    assertThat(StoreUrl.redact(typed)).doesNotContain("S3cr");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> {
              throw parse(typed).invalid("the provider finds fault with it");
            })
        .withMessageNotContaining("S3cr");
  }

  @Test
  void anErrorShowsOnlyTheFirstAddressSinceAPasswordCanPassForAHostOrAPath() {
    assertThat(parse("redis://cache:1,S3cr/S3cr").invalid("why"))
        .hasMessage("Cannot use the store URL redis://cache:1***: why");
  }

  @Test
  void wordsAfterThePathAreRefusedButAnEscapedSpaceIsPartOfIt() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse("redis-sentinel://s/main S3cr"))
        .withMessageContaining("%20");
    assertThat(parse("redis-sentinel://s/my%20main").path()).isEqualTo("my main");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "jdbc:postgresql://db:5432/app?password=hunter2|jdbc:postgresql://db:5432/app",
        "jdbc:h2:mem:x;PASSWORD=hunter2|jdbc:h2:mem:x",
        "jdbc:h2:tcp://db/x;PASSWORD=a@hunter2|jdbc:h2:tcp://***",
        "jdbc:mysql://me:hunter2@db/app|jdbc:mysql://***@db/app",
        "jdbc:mysql://(host=db,password=hunter2)/app|jdbc:mysql://"
      })
  void aJdbcUrlIsRedactedToo(String url, String shown) {
    assertThat(StoreUrl.redact(url)).isEqualTo(shown);
  }
}
