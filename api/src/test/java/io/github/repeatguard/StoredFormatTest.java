package io.github.repeatguard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/**
 * Golden vectors of format 1, worked out from docs/stored-format.md apart from this code. Users'
 * stores hold such bytes, so every later version must pass these tests as they stand.
 */
class StoredFormatTest extends TwoNodes {
  record Line(String item, int count, String note) {}

  interface Shop {
    @RepeatGuarded
    void pay(String item);
  }

  private static final String HEAD = "0006651728988000046e6f6465";
  private static final String FINGERPRINT =
      "696a77b117ecdc5ef9f1b22b584b01ada4f742f38b5a9425debc4780ff664f69";
  private static final String OWNER =
      "91fbd4f782dd967782d528f4b032165432b81d8724774dddc72c1623696231b4";
  private static final Key ID = Key.id("op", "a1");

  private static void assertDigest(Key key, String digest) {
    assertThat(key.toString()).endsWith(":" + digest);
  }

  private Outcome<String> meet(String value, Key key, Codec<String> codec) {
    String name = "repeatguard:op:667e4c83240643bec24f8a8053dccdfdc095bb665391e840a139bbb1b9add818";
    store.release(name, "t");
    store.acquire(name, new Entry("t", HexFormat.of().parseHex(value)), LEASE);
    return a.tryRun(key, codec, () -> "ran");
  }

  @Test
  void keyDigestsNeverChange() {
    assertDigest(Key.of("op"), "d176561180c37461f2e760fc435a97dd2fa4ecee20115709875db89bf2ae7b00");
    assertDigest(
        Key.of("op", "a", "é€😀", "x".repeat(10_000)),
        "6948fd3e1a652d0002547ed0c514dcf2fde5bcb31cd55d18d260131f0ca7984d");
    assertDigest(
        Key.of("op", 1, -300L, BigInteger.ONE.shiftLeft(64), true, false),
        "3226016c86fb8f146816d1bf58574fce71f6a9a98ff46235c565e62aa1252c13");
    assertDigest(
        Key.of("op", 1.5, new BigDecimal("-12.50")),
        "c0b093fb0e87e4724c3ce58e32a922a0af390cf6628d4ea6fb1d2c9fb7532e2f");
    assertDigest(
        Key.of("op", new byte[] {1, 2}, TimeUnit.DAYS, Optional.of(1), Optional.empty()),
        "248385934475ac3c1e902a987ae08e1251fcf2d090b511577f81d2ccf5535122");
    assertDigest(
        Key.of("op", Map.of("b", 2, "a", 1), Set.of(2, 1), List.of(2, 1)),
        "65479ca09c4e67f4f791be782807a3aacbe9ba45e9ec3dc968be48130cc29307");
    assertDigest(
        Key.of("op", new Line("tea", 2, null)),
        "f6de41a44934708e84b2f583e064b77485e5ce0fa5851d939876ace445f4f915");
    assertDigest(
        Key.of("op", new UUID(1, 2), Instant.ofEpochSecond(3, 4), LocalDate.ofEpochDay(5)),
        "378b62e1590a58632675e915a45eb29fe018fb3bb3a94963650cf3614745dc30");
    assertDigest(
        Key.of("op", URI.create("a:b"), Locale.UK, Currency.getInstance("EUR")),
        "b336a1a1a0b941ff365ff3e86463e679c395647f623710498f67d2da8b815608");
    assertDigest(
        Key.of("op", ZonedDateTime.parse("1970-01-02T00:00:01+01:00[Europe/Paris]")),
        "641983b3fa568748ea6e3b7a142b410839f0220187fab0ac21dd3c5a6d249876");
    assertDigest(
        Key.id("op", "a1"), "667e4c83240643bec24f8a8053dccdfdc095bb665391e840a139bbb1b9add818");
    assertDigest(
        Key.id("op", "a1").scopedBy("ann"),
        "2f89ca80c12d1243395e8d51f7a594b8256fe0576b586cf7369e508837a23069");
    assertDigest(
        Key.formToken("ann", "pay", "t"),
        "10fdb31fe51e981473a94eeb02ed05e196f2acdf4f0c36930ff3629e104ea773");
  }

  @Test
  void anAnnotatedMethodsKeyNeverChanges() {
    a.proxy(Shop.class, item -> {}).pay("tea");
    assertThat(linkA.calls.get(0).key())
        .isEqualTo(
            "repeatguard:shop-pay:97e3f727b0997784b1a728263df03bb5cce90d5ef0d8d3ef51e6e4b65af0446f");
  }

  @Test
  void entriesOfFormatOneOpen() {
    Codec<String> text = Codec.string();
    assertThat(meet("0172" + HEAD + "00", ID, text)).isEqualTo(new InProgress<>());
    assertThat(a.inspect(ID))
        .contains(new Status(true, Instant.ofEpochSecond(1_800_000_000L), "node"));
    assertThat(meet("0164" + HEAD + "00", ID, text)).isEqualTo(new AlreadyDone<>());
    assertThat(meet("016d" + HEAD + "00" + OWNER, ID, text.ownedBy("ann")))
        .isEqualTo(new Replayed<>(null));
    assertThat(meet("016e" + HEAD + "00", ID, text)).isEqualTo(new Replayed<>(null));
    assertThat(meet("0176" + HEAD + "20" + FINGERPRINT + "6f6b", ID.withFingerprint(100), text))
        .isEqualTo(new Replayed<>("ok"));
    assertThat(meet("016f" + HEAD + "00" + OWNER + "6f6b", ID, text.ownedBy("ann")))
        .isEqualTo(new Replayed<>("ok"));
  }

  @Test
  void anIssuedFormTokenAndAFencingCounterOfFormatOneOpen() {
    String token = "t".repeat(32);
    store.acquire(
        "repeatguard:form:bb08fb8ba0a5f6f13d72b6cbc8a573806dc612eea6b3f24abd2dedb409be6f43",
        new Entry("t", HexFormat.of().parseHex("0169" + HEAD + "00")),
        LEASE);
    assertThat(a.formTokens(LEASE).tryRun("ann", "pay", token, () -> 1).ran()).isTrue();

    store.acquire(
        "repeatguard:fence:18",
        new Entry("t", HexFormat.of().parseHex("016310000000000000000000")),
        LEASE);
    assertThat(((Claim<Void>) a.tryAcquire(ID)).fencingToken()).isEqualTo((1L << 60) + 1);
  }

  @Test
  void entriesAreWrittenInFormatOne() {
    Stored done =
        new Stored(
            Stored.State.DONE_WITH_RESULT,
            1_800_000_000_000_000L,
            "node".getBytes(UTF_8),
            ID.withFingerprint(100).fingerprint(),
            "ok".getBytes(UTF_8));
    assertThat(HexFormat.of().formatHex(done.encode()))
        .isEqualTo("0176" + HEAD + "20" + FINGERPRINT + "6f6b");
  }

  @Test
  void aDamagedEntryIsAClearError() {
    for (String value :
        List.of("", "01", "0172" + HEAD, "017a" + HEAD + "00", "0172" + HEAD + "0100")) {
      assertThatThrownBy(() -> meet(value, ID, Codec.string()))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("left alone");
    }
  }
}
