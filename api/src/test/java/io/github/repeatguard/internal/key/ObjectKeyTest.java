package io.github.repeatguard.internal.key;

import static io.github.repeatguard.internal.key.KeyAssertions.assertDifferentKeys;
import static io.github.repeatguard.internal.key.KeyAssertions.assertOneKey;
import static io.github.repeatguard.internal.key.KeyAssertions.assertRefused;
import static io.github.repeatguard.internal.key.KeyAssertions.keyOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Objects whose fields say more, or less, than their content. */
@SuppressWarnings("UnusedVariable") // keys read these by reflection
class ObjectKeyTest {
  static final class Sku {
    private final String code;
    private int h;
    private boolean known;
    private String shown;

    Sku(String code) {
      this.code = code;
    }

    Sku(Sku other) {
      code = other.code;
      shown = other.shown;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Sku that
          && (!known || !that.known || h == that.h)
          && code.equals(that.code);
    }

    @Override
    public int hashCode() {
      if (!known) {
        workOutHash();
      }
      return h;
    }

    private void workOutHash() {
      h = code.hashCode();
      known = true;
    }

    @Override
    public String toString() {
      if (shown == null) {
        shown =
            switch (code) {
                  case "tea", "cake" -> "food ";
                  default -> "other " + 1234567890123L * code.length() + 0.5;
                }
                + code;
      }
      return shown;
    }
  }

  static final class Basket {
    private int count = 1;
    private BigDecimal total;

    BigDecimal total() {
      if (total == null) {
        total = BigDecimal.TEN.multiply(BigDecimal.valueOf(count));
      }
      return total;
    }
  }

  /** Each field is set by a parameterless method, or named like a cache, and is content. */
  static final class Form {
    private int hash;
    private String currency;
    private String title;
    private List<String> items;
    private boolean cancelled;

    String currency() {
      if (currency == null) {
        currency = "EUR";
      }
      return currency;
    }

    String title() {
      if (title == null) {
        title = "In " + currency();
      }
      return title;
    }

    void title(String title) {
      this.title = title;
    }

    List<String> items() {
      if (items == null) {
        items = new ArrayList<>();
      }
      return items;
    }

    boolean cancel() {
      boolean changed = !cancelled && hash >= 0;
      cancelled = true;
      return changed;
    }

    @Override
    public String toString() {
      return currency() + items();
    }
  }

  static final class Account {
    final String id;
    final List<Withdrawal> withdrawals = new ArrayList<>();

    Account(String id) {
      this.id = id;
    }

    final class Withdrawal {
      final int amount = 5;

      String account() {
        return id;
      }
    }
  }

  /** Its outer object has no fields, so nothing is lost with it. */
  @SuppressWarnings("ClassCanBeStatic")
  final class Note {
    final String text = "hello";
  }

  record Deposit() {
    record Command(String account, int amount) {}
  }

  record Withdraw() {
    record Command(String account, int amount) {}
  }

  record Envelope(Object body) {}

  record Transfer(Withdraw.Command from, Deposit.Command to) {}

  @Test
  void whatHashCodeAndToStringCacheDoesNotCount() {
    Sku used = new Sku("tea");
    assertThat(Set.of(used.toString(), used.hashCode())).hasSize(2);
    assertOneKey(new Sku("tea"), used, new Sku(used));
    assertDifferentKeys(used, new Sku("cake"));
  }

  @Test
  void aValueThatAGetterWorksOutOnFirstUseIsRefusedUnlessItIsIgnored() {
    assertRefused(List.of(new Basket()), "parts[1][0].total", "transient");
    Basket used = new Basket();
    used.total();
    KeyStrategy<Basket> keys = KeyStrategy.content("basket", "total");
    assertThat(keys.keyOf(used)).isEqualTo(keys.keyOf(new Basket()));
  }

  @Test
  void contentThatOnlyLooksLikeACacheStillCounts() {
    Form[] forms = Stream.generate(Form::new).limit(6).toArray(Form[]::new);
    forms[1].hash = 1;
    forms[2].currency = "USD";
    forms[3].title("Tea");
    forms[4].items().add("tea");
    forms[5].cancel();
    assertDifferentKeys((Object[]) forms);
  }

  @Test
  void anInnerObjectIsRefusedUnlessItsOuterObjectIsAccountedFor() {
    Account ann = new Account("ann");
    Account bob = new Account("bob");
    assertRefused(ann.new Withdrawal(), "parts[1]", "inner class", "static");
    ann.withdrawals.add(ann.new Withdrawal());
    assertDifferentKeys(ann, new Account("ann"), new Note());
    bob.withdrawals.add(ann.new Withdrawal());
    assertRefused(bob, "parts[1].withdrawals[0]", "inner class");
  }

  @Test
  void theSecondOfTwoNamesakesIsRefusedWhereItWouldShareTheFirstsKeys() {
    List<KeyStrategy<Object>> places =
        List.of(
            command -> Key.of("bank-1", command),
            command -> Key.of("bank-2", List.of(new Envelope(Map.of("a", command)))),
            command -> Key.id("bank-3", command),
            command -> Key.id("bank-4", 1).withFingerprint(command),
            command -> Key.id("bank-5", 1).scopedBy(command),
            KeyStrategy.content("bank-6", "amount"));
    for (KeyStrategy<Object> place : places) {
      Key first = place.keyOf(new Deposit.Command("a", 5));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> place.keyOf(new Withdraw.Command("a", 5)))
          .withMessageContainingAll("Withdraw$Command", "Deposit$Command", "operation of its own");
      assertThat(place.keyOf(new Deposit.Command("a", 5))).isEqualTo(first);
    }
  }

  @Test
  void oneLongListLeavesRoomToNoticeNamesakesElsewhere() {
    Key.id("import", Collections.nCopies(150_000, new Envelope("line")));
    Key.of("bank-7", new Deposit.Command("a", 5));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Key.of("bank-7", new Withdraw.Command("a", 5)));
  }

  @Test
  void namesakesThatTheirOperationOverloadPartOrFieldTellsApartAreAccepted() {
    var deposit = new Deposit.Command("a", 5);
    var withdraw = new Withdraw.Command("a", 5);
    assertThat(
            List.of(
                Key.of("deposit", new Envelope(deposit)),
                Key.of("withdraw", new Envelope(withdraw)),
                Key.id("deposit", 1).withFingerprint(deposit),
                Key.id("withdraw", 1).withFingerprint(withdraw),
                Key.of("both", withdraw, deposit),
                Key.of("transfer", new Transfer(withdraw, deposit)),
                Key.of("handle", new Content.Signature("(Deposit)"), List.of(deposit)),
                Key.of("handle", new Content.Signature("(Withdraw)"), List.of(withdraw)),
                Key.of("handle", new Content.Signature("(both)"), List.of(withdraw, deposit))))
        .doesNotHaveDuplicates();
  }

  /** These digests were taken with version 0.1. */
  @Test
  void objectsThatWereKeyedRightlyKeepTheirDigests() {
    Account ann = new Account("ann");
    ann.withdrawals.add(ann.new Withdrawal());
    assertThat(keyOf(List.of(new Sku("tea"), new Form(), ann, new Note())).toString())
        .endsWith("17515e726c9445a2142ed79194543f3f4e2e1372da139903d36ab5430ea47a32");
  }
}
