package io.github.repeatguard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.LocalServer;
import io.github.repeatguard.testsupport.RedisCluster;
import io.github.repeatguard.testsupport.RedisNode;
import io.github.repeatguard.testsupport.RedisSentinel;
import io.github.repeatguard.testsupport.TestCa;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.System.Logger.Level;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SecurityTest {
  private static final String PASSWORD = "s3cret@/:+?&";
  private static final TestCa AUTHORITY = new TestCa();
  private static final String TRUST = "ca-file=" + AUTHORITY.certificate();
  private static final RedisNode.Settings SECURE =
      new RedisNode.Settings(PASSWORD, AUTHORITY, Map.of());

  @AutoClose private static final RedisNode REDIS = RedisNode.start(SECURE);

  @Test
  void tlsAndAPasswordWorkFromTheUrl() {
    assertServes(REDIS.server().url() + "?" + TRUST);
    assertServes(url(":" + PASSWORD + "@"));
  }

  @Test
  void aUserWithTheDocumentedRightsIsEnough() {
    String rules = "app on >other ~test:* +set +getex +del +append +eval +evalsha +wait +info";
    REDIS.call((Object[]) ("ACL SETUSER " + rules).split(" ", -1));

    assertServes(url("app:other@"));
  }

  @Test
  void aCertificateFromAnUnknownAuthorityIsRefused() {
    assertThat(failureOf(REDIS.server().url())).contains("SSLHandshakeException", "PKIX");
  }

  @Test
  void aCertificateForAnotherHostIsRefused() {
    try (LocalServer other =
        LocalServer.redis().password(PASSWORD).tls(AUTHORITY, "other.invalid").start()) {
      assertThat(failureOf(other.url() + "?" + TRUST)).contains("No subject alternative names");
    }
  }

  @Test
  void aWrongOrNeedlessPasswordIsNamedAndNotShown() {
    assertThat(failureOf(url(":s3cret-not@"))).contains("WRONGPASS");
    try (LocalServer open = LocalServer.redis().start()) {
      assertThat(failureOf(open.url().replace("//", "//:s3cret@")))
          .contains("without any password");
    }
  }

  @Test
  void aMissingPasswordIsRefusedAtStartUp() {
    assertThatThrownBy(() -> Calls.open(url("")))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("wants a login");
  }

  @Test
  void theClientLogsNoPasswordAtAnyLevel() {
    try (ChildJvm child =
        ChildJvm.of(Talkative.class, url(":" + PASSWORD + "@"), url("app:s3cret-not@"))
            .options("-Dorg.slf4j.simpleLogger.defaultLogLevel=trace")
            .start()) {
      assertThat(child.awaitExit(Calls.MINUTE)).isZero();
      assertThat(child.errors()).contains("WRONGPASS").doesNotContain("s3cret");
    }
  }

  @Test
  void tlsAndAPasswordWorkOnACluster() {
    try (RedisCluster cluster = RedisCluster.start(SECURE)) {
      assertThat(cluster.url()).startsWith("rediss-cluster://");
      assertServes(cluster.url() + "?" + TRUST);
    }
  }

  @Test
  void tlsAndPasswordsWorkThroughSentinel() {
    try (RedisSentinel sentinel = RedisSentinel.start(0, SECURE)) {
      assertThat(sentinel.url()).startsWith("rediss-sentinel://");
      assertServes(sentinel.url() + "&" + TRUST);
      assertThat(failureOf(sentinel.url().replaceFirst("sentinel-password=.*", TRUST)))
          .contains("Set the URL's option sentinel-password");
    }
  }

  private static String url(String login) {
    return "rediss://" + login + "localhost:" + REDIS.port() + "?" + TRUST;
  }

  private static void assertServes(String url) {
    try (LockProvider provider = Calls.open(url)) {
      assertThat(provider.toString()).doesNotContain("s3cret");
      Calls.assertServes(provider);
    }
  }

  /** Returns the stack trace of the first call's failure, having checked it for the password. */
  private static String failureOf(String url) {
    try (LockProvider provider = Calls.open(url)) {
      Throwable failure = catchThrowable(() -> provider.read("key"));
      assertThat(failure).isInstanceOf(StoreException.class);
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      assertThat(trace.toString()).doesNotContain("s3cret");
      return trace.toString();
    }
  }

  static final class Talkative {
    private Talkative() {}

    public static void main(String[] urls) {
      for (String url : urls) {
        try (LockProvider provider = Calls.open(url)) {
          provider.read("key");
        } catch (StoreException e) {
          System.getLogger("test").log(Level.WARNING, "The call failed", e);
        }
      }
    }
  }
}
