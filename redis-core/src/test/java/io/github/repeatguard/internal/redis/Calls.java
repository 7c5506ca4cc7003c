package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.RedisNode;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Short forms of what the tests do again and again. */
final class Calls {
  static final Duration MINUTE = Duration.ofMinutes(1);
  static final RedisNode.Settings PLAIN = RedisNode.Settings.of(Map.of());

  private Calls() {}

  static LockProvider open(String url) {
    return Client.FACTORY.create(url);
  }

  static String freshKey() {
    return "test:" + UUID.randomUUID();
  }

  static Entry entry(String token) {
    return new Entry(token, ("value of " + token).getBytes(UTF_8));
  }

  static boolean wins(LockProvider provider, String key, String token) {
    return provider.acquire(key, entry(token), Duration.ofMinutes(10)).equals(entry(token));
  }

  /** Sends each of the four commands, and leaves the key free. */
  static void assertServes(LockProvider provider, String key) {
    assertThat(wins(provider, key, "first")).isTrue();
    assertThat(provider.acquire(key, entry("second"), MINUTE)).isEqualTo(entry("first"));
    assertThat(provider.replace(key, "first", entry("done"), MINUTE)).isTrue();
    assertThat(provider.read(key)).contains(entry("done"));
    provider.release(key, "done");
    assertThat(provider.read(key)).isEmpty();
  }

  static void assertServes(LockProvider provider) {
    assertServes(provider, freshKey());
  }

  static void awaitService(LockProvider provider, Supplier<String> freshKey) {
    await()
        .atMost(MINUTE)
        .ignoreException(StoreException.class)
        .untilAsserted(() -> assertServes(provider, freshKey.get()));
  }

  static void assertUnconfirmed(LockProvider provider, String key) {
    assertThatThrownBy(() -> wins(provider, key, "unconfirmed"))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("must confirm the write");
  }

  /** Runs a task on many threads at once, and fails if any of them does. */
  static void inParallel(int threads, Runnable task) {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      Stream.generate(() -> CompletableFuture.runAsync(task, pool))
          .limit(threads)
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      pool.shutdownNow();
    }
  }

  /** Returns how often a server has run a command, in scripts too. */
  static long count(RedisNode node, String command) {
    return node.text("INFO", "commandstats")
        .lines()
        .filter(line -> line.startsWith("cmdstat_" + command + ":"))
        .mapToLong(line -> Long.parseLong(line.replaceFirst(".*?:calls=(\\d+),.*", "$1")))
        .sum();
  }
}
