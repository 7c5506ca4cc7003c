package io.github.repeatguard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SuppressWarnings({
  "UnusedVariable",
  "UnnecessaryStringBuilder",
  "JavaUtilDate"
}) // keys read these by reflection
class KeyTest {
  record Deposit(long amount) {}

  record Withdraw(long amount) {}

  record Order(String item, @KeyIgnore Instant sentAt, Object note) {}

  static class Base {
    static int shared;
    int inherited;
    transient int cache;
  }

  static class Derived extends Base {
    Object next;
  }

  static class AllTransient {
    transient List<String> items = List.of();
  }

  static class Customer$HibernateProxy$x1 extends Base {}

  private static Key of(Object... parts) {
    return Key.of("op", parts);
  }

  private static void assertRefused(Object part, String... words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> of("first", part))
        .withMessageContainingAll(words);
  }

  @Test
  void theSameContentInAnotherFormGivesOneKey() {
    List<List<Object>> groups =
        List.of(
            List.of(1, 1L, (short) 1, (byte) 1, BigInteger.ONE, new AtomicLong(1)),
            List.of(new BigDecimal("10"), new BigDecimal("10.00"), new BigDecimal("1E+1")),
            List.of(new BigDecimal("-999999999999999999"), new BigDecimal("-999999999999999999.0")),
            List.of(new BigDecimal("0.25"), new BigDecimal("0.25").setScale(40)),
            List.of(new BigDecimal("0"), new BigDecimal("0.00")),
            List.of("a", 'a', new StringBuilder("a")),
            List.of(0.5, 0.5f),
            List.of(
                List.of(1, 2),
                new int[] {1, 2},
                new long[] {1, 2},
                new Integer[] {1, 2},
                new ArrayDeque<>(List.of(1, 2))),
            List.of(new byte[] {1}, java.nio.ByteBuffer.wrap(new byte[] {0, 1}, 1, 1)),
            List.of(Optional.of(1), java.util.OptionalInt.of(1)),
            List.of(new java.util.Date(5), new java.sql.Timestamp(5), new java.sql.Date(5)),
            List.of(new Order("tea", Instant.MIN, null), new Order("tea", Instant.MAX, null)));
    for (List<Object> group : groups) {
      assertThat(group.stream().map(part -> of(part)).distinct()).as("%s", group).hasSize(1);
    }
  }

  @Test
  void differentContentGivesDifferentKeys() {
    java.sql.Timestamp withNanos = new java.sql.Timestamp(0);
    withNanos.setNanos(1);
    assertThat(
            List.of(
                of("ab", "c"),
                of("a", "bc"),
                of("a:b", "c"),
                of("a", "b:c"),
                of("Aa"),
                of("BB"),
                of("a?"),
                of("a\ud800"),
                of("a\ud801"),
                of(),
                of(""),
                of(List.of()),
                of(Set.of()),
                of(Map.of()),
                of(1),
                of("1"),
                of(1.0),
                of(BigDecimal.ONE),
                of(true),
                of(Optional.of(1)),
                of(Optional.empty()),
                of(List.of(1, 2)),
                of(List.of(2, 1)),
                of(Set.of(1, 2)),
                of(Map.of(1, 2)),
                of(Map.of(2, 1)),
                of(1, 2),
                of(new Deposit(5)),
                of(new Withdraw(5)),
                of(TimeUnit.DAYS),
                of("DAYS"),
                of(withNanos),
                of(new java.sql.Timestamp(0)),
                of(Instant.EPOCH),
                of(Duration.ZERO),
                of(ZonedDateTime.parse("2027-10-31T02:30+02:00[Europe/Paris]")),
                of(ZonedDateTime.parse("2027-10-31T02:30+01:00[Europe/Paris]")),
                Key.of("OP", 1),
                Key.id("op", 1),
                Key.id("op", List.of(1)),
                of(1).scopedBy("ann"),
                of(1).scopedBy("bob"),
                of(1).withFingerprint(1),
                of(1).withFingerprint(2)))
        .doesNotHaveDuplicates();
  }

  @Test
  void aPlainObjectGoesByItsOwnAndInheritedFields() {
    Derived changed = new Derived();
    changed.cache = 7;
    assertThat(of(changed)).isEqualTo(of(new Derived()));
    changed.inherited = 7;
    assertThat(of(changed)).isNotEqualTo(of(new Derived()));
  }

  @Test
  void whatHasNoStableContentIsRefusedWithItsPath() {
    Runnable lambda = () -> {};
    Object proxy =
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Runnable.class}, (p, m, args) -> null);
    assertRefused(
        new Order("tea", null, Map.of("file\n", List.of(1, new ByteArrayInputStream(new byte[0])))),
        "parts[1].note[\"file?\"][1]",
        "stream");
    assertRefused(Stream.of(1), "parts[1]", "stream");
    assertRefused(lambda, "lambda");
    assertRefused(new Object() {}, "anonymous");
    assertRefused(proxy, "proxy");
    assertRefused(new Object(), "no content");
    assertRefused(new AllTransient(), "transient");
    assertRefused(new IOException(), "JDK");
    assertRefused(null, "parts[1]", "null");
    assertRefused(new Customer$HibernateProxy$x1(), "Hibernate.unproxy");
  }

  @Test
  void aCycleAndDeepNestingAreRefusedButSharingIsFine() {
    Derived loop = new Derived();
    loop.next = List.of(loop);
    assertRefused(loop, "parts[1].next[0] closes a cycle");
    Object nested = "leaf";
    for (int depth = 0; depth < 100; depth++) {
      nested = List.of(nested);
    }
    assertThat(of(nested, nested)).isEqualTo(of(nested, nested));
    assertRefused(List.of(nested), "more than 100 deep");
  }

  @Test
  void contentThatExpandsWithoutEndIsRefused() {
    Object doubling = new byte[1 << 20];
    for (int depth = 0; depth < 60; depth++) {
      doubling = List.of(doubling, doubling);
    }
    assertRefused(doubling, "256 MiB");
  }

  @Test
  void aMissingIdOrCallerIsNeverAKeyThatAllShare() {
    for (Object missing :
        Arrays.asList(
            null, "", " \t", Optional.empty(), Optional.of(" "), new byte[0], List.of())) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Key.id("op", missing))
          .withMessageContaining("id is null");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> of(1).scopedBy(missing))
          .withMessageContaining("caller is null");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Key.of(" ", 1))
        .withMessageContaining("operation");
  }

  @Test
  void aKeyShowsNoContentAndFitsEveryStore() {
    Key key = Key.of("Ship Order/ü\n" + "x".repeat(100), "secret");
    assertThat(key.toString()).startsWith("Ship Order/ü?").doesNotContain("secret", "\n");
    assertThat(key.in("n".repeat(32))).hasSize(128).matches("n{32}:ship-order---x+:[0-9a-f]{64}");
  }

  @Test
  void aContentStrategyLeavesOutTheNamedFieldsAndRefusesAMisspeltOne() {
    KeyStrategy<Object> keys = KeyStrategy.content("op", "note");
    assertThat(keys.keyOf(new Order("tea", null, 1)))
        .isEqualTo(keys.keyOf(new Order("tea", null, new Object())))
        .isNotEqualTo(keys.keyOf(new Order("cake", null, 1)));
    assertThat(keys.keyOf(Map.of("a", 1, "note", 2))).isEqualTo(of(Map.of("a", 1)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> keys.keyOf(new Deposit(1)))
        .withMessageContainingAll("[amount]", "[note]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> keys.keyOf("text"))
        .withMessageContaining("no field");
  }

  @Test
  void anIdStrategyTakesTheRequestAsItsFingerprint() {
    Order order = new Order("tea", null, "ann");
    assertThat(KeyStrategy.id("op", Order::item).scopedBy(Order::note).keyOf(order))
        .isEqualTo(Key.id("op", "tea").scopedBy("ann").withFingerprint(order));
  }
}
