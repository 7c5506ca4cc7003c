package io.github.repeatguard.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Users' stores hold such an entry for a day, so every later version must pass this as it is. */
class StoredFormatTest extends TwoServers {
  private static final String KEY =
      "4e792705056f20e6b04529322ab706ad8f790249f2a14f140e2c2e79a694fff5";
  private static final String HEAD = "016f0006651728988000046e6f646520";
  private static final String FINGERPRINT =
      "19fad4c75d5cf61e974741d936d3c4e2867550f810f03764ab9ed795b1d1dce9";
  private static final String OWNER =
      "7b88b7158a844bc454eabe70195f94a6aafe92ea0cce00cc8fa73ef9a3c173ac";
  private static final String RESPONSE =
      "01000000c9000a746578742f706c61696e0000010007582d4f726465720001370070616964";

  @Test
  void aResponseOfFormatOneIsReplayedToItsRetry() {
    Entry stored = new Entry("t", HexFormat.of().parseHex(HEAD + FINGERPRINT + OWNER + RESPONSE));
    store.acquire("repeatguard:http-key:" + KEY, stored, Duration.ofDays(1));
    Call.Reply replay = KEYED.body("tea").to(one);
    assertThat(replay.status()).isEqualTo(201);
    assertThat(replay.header("X-Order")).isEqualTo("7");
    assertThat(replay.body()).isEqualTo("paid");
    assertThat(runs).hasValue(0);
  }
}
