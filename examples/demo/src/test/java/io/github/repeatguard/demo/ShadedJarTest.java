package io.github.repeatguard.demo;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.RepeatGuard;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** It stands here because the demo has every provider on its class path. */
class ShadedJarTest {
  @ParameterizedTest
  @CsvSource({
    "redis://127.0.0.1,jdbc,redis and of redisson",
    "zookeeper://127.0.0.1,jdbc,zookeeper",
    "hazelcast://127.0.0.1,jdbc,hazelcast",
    "jdbc:h2:mem:x,zookeeper,jdbc"
  })
  void aProviderWhoseServiceFileWasOverwrittenIsNotCalledMissing(
      String url, String survivor, String lost) throws Exception {
    ClassLoader original = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader shaded = withServiceFileOf(survivor)) {
      Thread.currentThread().setContextClassLoader(shaded);
      Class<?> guard = shaded.loadClass(RepeatGuard.class.getName());
      assertThatThrownBy(() -> guard.getMethod("create", String.class).invoke(null, url))
          .cause()
          .hasMessageContainingAll(lost + " are there", "merge", "class path: " + survivor)
          .hasMessageNotContaining("add the dependency");
    } finally {
      Thread.currentThread().setContextClassLoader(original);
    }
  }

  private static URLClassLoader withServiceFileOf(String provider) throws IOException {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    return new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
      @Override
      public Enumeration<URL> getResources(String name) throws IOException {
        List<URL> files = Collections.list(super.getResources(name));
        files.removeIf(file -> !file.getPath().contains("provider-" + provider));
        return Collections.enumeration(files);
      }
    };
  }
}
