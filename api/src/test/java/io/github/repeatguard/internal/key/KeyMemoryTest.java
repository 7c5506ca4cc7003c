package io.github.repeatguard.internal.key;

import static io.github.repeatguard.internal.key.KeyAssertions.assertOneKey;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMultiset;
import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.VoidAction;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** What making keys does to a JVM's memory. */
class KeyMemoryTest {
  record Node(Object left, Object right) {}

  /** Runs in a small heap, and prints what becomes of each graph. */
  public static void main(String[] arguments) {
    for (int levels : new int[] {40, 23, 10}) {
      Object graph = "leaf";
      for (int i = 0; i < levels; i++) {
        graph = new Node(graph, graph);
      }
      print(levels + " ", Map.of("a", graph));
      print(levels + " ", Collections.singletonList(graph));
    }
    print("bag ", ImmutableMultiset.builder().addCopies(true, 2_000_000_000).build());
  }

  private static void print(String label, Object request) {
    try {
      System.out.println(label + Key.of("op", request).operation());
    } catch (IllegalArgumentException e) {
      System.out.println(label + e.getMessage());
    }
  }

  @Test
  void aGraphOrMultisetThatSharingMakesHugeIsRefusedBeforeItFillsTheHeap() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String path = System.getProperty("java.class.path");
    Process small =
        new ProcessBuilder(java, "-Xmx256m", "-cp", path, getClass().getName())
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(small.waitFor(60, TimeUnit.SECONDS)).isTrue();
      assertThat(new String(small.getInputStream().readAllBytes(), UTF_8).lines())
          .satisfiesExactly(
              line -> assertThat(line).contains("40 ", "parts[0][\"a\"].left", "256 MiB"),
              line -> assertThat(line).contains("40 ", "parts[0][0].left", "256 MiB"),
              line -> assertThat(line).contains("23 ", "parts[0][\"a\"]", "in this heap"),
              line -> assertThat(line).isEqualTo("23 op"),
              line -> assertThat(line).isEqualTo("10 op"),
              line -> assertThat(line).isEqualTo("10 op"),
              line -> assertThat(line).contains("bag ", "parts[0]", "in this heap"));
    } finally {
      small.destroyForcibly();
    }
  }

  @Test
  void theGuardsClassLoaderIsCollectedOnceTheGuardIsClosed() throws Exception {
    assertCollected(useAndClose());
  }

  @Test
  void theClassLoaderOfARequestIsCollectedWhileTheGuardsStays() throws Exception {
    assertCollected(keyAnObjectOfAnotherLoader());
  }

  private static WeakReference<ClassLoader> useAndClose() throws Exception {
    try (URLClassLoader loader = loaderOf(Key.class)) {
      Class<?> key = loader.loadClass(Key.class.getName());
      Class<?> guards = loader.loadClass(RepeatGuard.class.getName());
      Class<?> action = loader.loadClass(VoidAction.class.getName());
      Object id = List.of(UUID.randomUUID(), new Node(Set.of(1.5), new int[1]));
      try (var guard = (AutoCloseable) guards.getMethod("inMemory").invoke(null)) {
        guards
            .getMethod("tryRun", key, action)
            .invoke(
                guard,
                key.getMethod("id", String.class, Object.class).invoke(null, "op", id),
                Proxy.newProxyInstance(loader, new Class<?>[] {action}, (p, m, a) -> null));
      }
      return new WeakReference<>(loader);
    }
  }

  private static WeakReference<ClassLoader> keyAnObjectOfAnotherLoader() throws Exception {
    try (URLClassLoader loader = loaderOf(Node.class)) {
      var constructor = loader.loadClass(Node.class.getName()).getDeclaredConstructors()[0];
      constructor.setAccessible(true);
      assertOneKey(constructor.newInstance(1, 2), new Node(1, 2));
      return new WeakReference<>(loader);
    }
  }

  private static URLClassLoader loaderOf(Class<?> type) {
    URL classes = type.getProtectionDomain().getCodeSource().getLocation();
    return new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader());
  }

  private static void assertCollected(WeakReference<ClassLoader> loader)
      throws InterruptedException {
    for (int tries = 0; tries < 100 && !loader.refersTo(null); tries++) {
      System.gc();
      Thread.sleep(50);
    }
    assertThat(loader.refersTo(null)).isTrue();
  }
}
