package io.github.repeatguard;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class DiscoveryTest {
  private static final List<String> events = new ArrayList<>();

  /** Accepts its own scheme, and {@code both:}. */
  abstract static class Factory implements LockProviderFactory {
    @Override
    public String name() {
      return getClass().getSimpleName().toLowerCase(Locale.ROOT);
    }

    @Override
    public boolean accepts(String url) {
      return url.startsWith(name() + ":") || url.startsWith("both:");
    }

    @Override
    public LockProvider create(String url) {
      events.add(name() + " opens " + url);
      return (LockProvider)
          java.lang.reflect.Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {LockProvider.class},
              (proxy, method, arguments) -> events.add(method.getName()));
    }
  }

  public static final class Alpha extends Factory {}

  public static final class Beta extends Factory {}

  /** Listed only by the context class loader of one test. */
  public static final class Gamma extends Factory {}

  @AfterEach
  void forget() {
    events.clear();
    System.clearProperty("repeatguard.url");
  }

  private static RepeatGuard.Builder with(String name, String value) {
    return RepeatGuard.builder()
        .settings(Map.of("repeatguard.url", "alpha://x", "repeatguard." + name, value)::get);
  }

  @Test
  void theUrlPicksTheProviderWhichTheGuardThenOwns() {
    System.setProperty("repeatguard.url", " beta://x\n");
    RepeatGuard.create().close();
    RepeatGuard.of(new Alpha().create("borrowed")).close();
    assertThat(events).containsExactly("beta opens beta://x", "close", "alpha opens borrowed");
  }

  @Test
  void noUrlIsAnErrorAndNeverMemory() {
    assertThatIllegalStateException()
        .isThrownBy(() -> RepeatGuard.builder().settings(name -> " ").build())
        .withMessageContainingAll("repeatguard.url", "REPEATGUARD_URL", "alpha, beta");
  }

  @Test
  void anUnmatchedUrlSaysWhatToAddAndShowsNoPassword() {
    assertThatIllegalStateException()
        .isThrownBy(() -> RepeatGuard.create("REDISS://me:hunter2@cache"))
        .withMessageContainingAll("repeatguard-provider-redis", "alpha, beta", "cache")
        .withMessageNotContaining("hunter2");
  }

  @Test
  void twoProvidersNeedAName() {
    assertThatIllegalStateException()
        .isThrownBy(() -> RepeatGuard.create("both://x"))
        .withMessageContainingAll("[alpha, beta]", "repeatguard.provider");
    assertThatIllegalStateException()
        .isThrownBy(() -> with("provider", "nope").build())
        .withMessageContaining("\"nope\"");
    with("provider", " BETA ").url("both://x").build();
    assertThat(events).containsExactly("beta opens both://x");
  }

  @Test
  void bothTheContextClassLoaderAndOurOwnAreSearchedPastABrokenProvider(@TempDir Path jar)
      throws IOException {
    Path services = Files.createDirectories(jar.resolve("META-INF/services"));
    Files.write(
        services.resolve(LockProviderFactory.class.getName()),
        List.of("no.Such", Gamma.class.getName()));
    ClassLoader original = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader wider = new URLClassLoader(new URL[] {jar.toUri().toURL()}, original)) {
      Thread.currentThread().setContextClassLoader(wider);
      RepeatGuard.create("gamma://x");
      assertThatIllegalStateException()
          .isThrownBy(() -> RepeatGuard.create("none://x"))
          .withMessageContaining("no.Such");
      Thread.currentThread().setContextClassLoader(ClassLoader.getPlatformClassLoader());
      RepeatGuard.create("alpha://x");
    } finally {
      Thread.currentThread().setContextClassLoader(original);
    }
    assertThat(events).containsExactly("gamma opens gamma://x", "alpha opens alpha://x");
  }

  @ParameterizedTest
  @CsvSource({
    "5s,5000",
    "5S,5000",
    "' 5 s ',5000",
    "1500ms,1500",
    "1.5s,1500",
    "0.125s,125",
    "2 Minutes,120000",
    "1h 30m,5400000",
    "1d,86400000",
    "PT1H,3600000",
    "pt0.5s,500",
    "0,0"
  })
  void durationsAreReadAsPeopleTypeThem(String typed, long millis) {
    assertThat(with("id-window", typed).build().policy().idWindow()).hasMillis(millis);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "5",
        "-5s",
        "1,500ms",
        "1.500s",
        "5 months",
        "s",
        "5s!",
        "P1M",
        "0",
        "367d",
        "999999999999999d"
      })
  void aBadDurationNamesItsSettingAndOpensNothing(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> with("lease", typed).build())
        .withMessageContainingAll("repeatguard.lease", typed);
    assertThat(events).isEmpty();
  }

  @Test
  void aNamespaceIsCleanedOrRefused() {
    assertThat(with("namespace", " Shop-1 ").build().toString()).contains("namespace shop-1");
    for (String bad : List.of("my shop", "a:b", "x".repeat(33), "ü")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> with("namespace", bad).build())
          .withMessageContaining(bad);
    }
  }

  @Test
  void theBuilderWinsOverSettings() {
    Policy policy = with("lease", "1m").policy(p -> p.withWindow(ofSeconds(2))).build().policy();
    assertThat(List.of(policy.lease(), policy.contentWindow()))
        .containsExactly(ofSeconds(60), ofSeconds(2));
    assertThat(with("lease", "1m").policy(Policy.defaults()).build().policy())
        .isSameAs(Policy.defaults());
  }
}
