package io.github.repeatguard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.Loopback;
import java.util.ServiceLoader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedisUrlTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://h",
        " REDISS://h",
        "redis-cluster://h",
        "rediss-cluster://h",
        "redis-sentinel://h/m",
        "rediss-sentinel://h/m"
      })
  void theFactoryOnTheClassPathAcceptsEachScheme(String url) {
    assertThat(ServiceLoader.load(LockProviderFactory.class))
        .filteredOn(factory -> factory.name().equals(Client.FACTORY.name()))
        .singleElement()
        .matches(factory -> factory.accepts(url) && !factory.accepts("jdbc:" + url));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://:s3cret@a,b                              | redis-cluster:// or redis-sentinel://
          redis://:s3cret@a/one                            | the database in its path
          redis://:s3cret@a?replicas=-1                    | replicas must be a whole number
          redis://:s3cret@a?accept-eviction=yes            | true or false
          redis://:s3cret@a?ca-file=ca.pem                 | ca-file needs TLS
          rediss://:s3cret@a?ca-file=absent.pem            | readable PEM file
          redis://user:@a                                  | a user needs a password
          redis://a?sentinel-password=s3cret               | needs redis-sentinel://
          redis-cluster://:s3cret@a/1                      | only database 0
          redis-sentinel://:s3cret@a                       | the primary's name
          redis-sentinel://a/main?sentinel-user=me         | needs sentinel-password
          redis-sentinel://a/m/x?sentinel-password=s3cret  | the database in its path
          """)
  void aMalformedUrlIsRefusedWithTheReasonAndNoPassword(String url, String reason) {
    assertThatThrownBy(() -> new RedisUrl(url))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis-cluster://%s", "redis-sentinel://%s/main"})
  void aDeploymentThatIsDownFailsTheFirstCallAndNotTheCreation(String form) {
    try (LockProvider provider =
        Calls.open(form.formatted(Loopback.HOST + ":" + Loopback.freePort()))) {
      assertThatThrownBy(() -> provider.read("key")).isInstanceOf(StoreException.class);
    }
  }
}
