package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import io.github.repeatguard.testsupport.RedisNode;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Entries outlive the version that wrote them, so these bytes may never change. */
class StoredFormatTest {
  private static final Entry ENTRY = new Entry("tok3n", new byte[] {1, 0, ':', (byte) 0xff, '\n'});
  private static final String BYTES =
      new String(HexFormat.of().parseHex("746f6b336e3a01003aff0a"), ISO_8859_1);

  @AutoClose private static final RedisNode REDIS = RedisNode.start(Calls.PLAIN);
  @AutoClose private final LockProvider provider = Calls.open(REDIS.server().url());

  @Test
  void anAcquireAndAReplaceStoreTheGoldenBytesUnderThePlainKey() {
    provider.acquire("shop:a", ENTRY, Calls.MINUTE);
    provider.acquire("shop:b", Calls.entry("old"), Calls.MINUTE);
    provider.replace("shop:b", "old", ENTRY, Calls.MINUTE);

    assertThat(REDIS.call("MGET", "shop:a", "shop:b")).isEqualTo(List.of(BYTES, BYTES));
  }

  @Test
  void theGoldenBytesAreReadAndReleased() {
    REDIS.call("SET", "shop:c", BYTES, "PX", 60_000);

    assertThat(provider.read("shop:c")).contains(ENTRY);
    provider.release("shop:c", "tok3n");
    assertThat(REDIS.call("GET", "shop:c")).isNull();
  }

  @Test
  void aForeignValueIsReportedAndLeftAlone() {
    REDIS.call("SET", "shop:d", "foreign");
    REDIS.call("RPUSH", "shop:e", "foreign");

    assertThatThrownBy(() -> provider.acquire("shop:d", ENTRY, Calls.MINUTE))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("another namespace");
    assertThatThrownBy(() -> provider.release("shop:e", "tok3n"))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("WRONGTYPE");
    assertThat(REDIS.call("GET", "shop:d")).isEqualTo("foreign");
  }

  @ParameterizedTest
  @CsvSource({"SET, no colon", "SET, a:colon", "SET, ''", "RPUSH, a list", "SADD, a set"})
  void aForeignValueIsNoOutageSoNothingRuns(String write, String value) {
    Key key = Key.id("order", UUID.randomUUID());
    String namespace = write.toLowerCase(Locale.ROOT) + value.length();
    try (RepeatGuard guard =
        RepeatGuard.builder()
            .provider(provider)
            .namespace(namespace)
            .policy(p -> p.withRunOnStoreFailure(true))
            .build()) {
      guard.tryRun(key, () -> "first");
      Object name = ((List<?>) REDIS.call("KEYS", namespace + ":*")).get(0);
      REDIS.call("DEL", name);
      REDIS.call(write, name, value);
      assertThatThrownBy(() -> guard.tryRun(key, () -> "second"))
          .isInstanceOf(UnreadableEntryException.class);
    }
  }
}
