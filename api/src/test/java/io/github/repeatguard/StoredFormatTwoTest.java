package io.github.repeatguard;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Outcome.InDoubt;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.spi.Entry;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Golden vectors of format 2, worked out from docs/stored-format.md apart from this code. Users'
 * stores hold such bytes, so every later version must pass these tests as they stand.
 */
class StoredFormatTwoTest extends TwoNodes {
  private static final Key ID = Key.id("op", "a1");
  private static final String HOLDER = "h".repeat(32);

  /** The time, the host "node", no fingerprint, and a window of 24 hours. */
  private static final String HEAD = "0006651728988000" + "046e6f6465" + "00" + "0000000005265c00";

  private static final String PLAIN_HEAD = "0006651728988000" + "046e6f6465" + "00";

  @Test
  void aDoubtOpens() {
    put(ID.in("repeatguard"), HOLDER + "d", "0275" + HEAD + "63");
    assertThat(meet()).isEqualTo(new InDoubt<>());
    assertThat(a.inspect(ID))
        .contains(new Status(Status.State.IN_DOUBT, Instant.ofEpochSecond(1_800_000_000L), "node"));
  }

  @Test
  void aPendingEntryIsRunningWhileItsLeaseEntryIsLive() {
    put(ID.in("repeatguard"), HOLDER + "m1", "0270" + HEAD + "76");
    assertThat(meet()).isEqualTo(new InDoubt<>());
    put("repeatguard:lease:" + HOLDER, HOLDER, "0172" + PLAIN_HEAD);
    assertThat(meet()).isEqualTo(new InProgress<>());
  }

  @Test
  void aLinkedEntryIsWhatItsCommitEntrySays() {
    // In doubt on a rollback, and done with the result "ok" on a commit.
    put(ID.in("repeatguard"), HOLDER + "d", "026c" + HEAD + "750178" + "766f6b");
    assertThat(meet()).isEqualTo(new InDoubt<>());
    world.sleep(ofSeconds(2));
    put("repeatguard:commit:" + HOLDER, HOLDER, "0164" + PLAIN_HEAD);
    assertThat(meet()).isEqualTo(new Replayed<>("ok"));
  }

  @Test
  void aDoubtIsWrittenInFormatTwoAndASuccessInFormatOne() {
    RepeatGuard once = a.with(p -> p.withAtMostOnce(true));
    assertThatThrownBy(() -> once.tryRun(ID, throwing(new IOException())));
    assertThat(stored(ID))
        .startsWith("0275" + "0006651728988000")
        .endsWith("00" + "0000000005265c00" + "78");
    run(once);
    assertThat(stored(KEY)).startsWith("0164");
  }

  @Test
  void aTenantsDigestNeverChanges() {
    assertThat(ID.inTenant("acme").reference())
        .isEqualTo("op:04f9a5fa58a9a59e22919cf7dcc299080a3f978d1ffe8f2e6f92dee4255032e4");
  }

  @Test
  void aDamagedEntryIsAClearError() {
    for (String value :
        List.of("0275" + PLAIN_HEAD, "0272" + HEAD, "0175" + HEAD, "026c" + HEAD + "7505")) {
      put(ID.in("repeatguard"), HOLDER + "d", value);
      assertThatThrownBy(this::meet).hasMessageContaining("left alone");
      store.release(ID.in("repeatguard"), HOLDER + "d");
    }
  }

  private void put(String name, String token, String hex) {
    store.acquire(name, new Entry(token, HexFormat.of().parseHex(hex)), ofHours(1));
  }

  private String stored(Key key) {
    return HexFormat.of().formatHex(store.read(key.in("repeatguard")).orElseThrow().value());
  }

  private Outcome<String> meet() {
    return a.tryRun(ID, Codec.string(), () -> "again");
  }
}
