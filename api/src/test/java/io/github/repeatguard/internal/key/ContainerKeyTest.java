package io.github.repeatguard.internal.key;

import static io.github.repeatguard.internal.key.KeyAssertions.assertDifferentKeys;
import static io.github.repeatguard.internal.key.KeyAssertions.assertOneKey;
import static io.github.repeatguard.internal.key.KeyAssertions.assertRefused;
import static io.github.repeatguard.internal.key.KeyAssertions.keyOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ForwardingList;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.TreeMultiset;
import io.github.repeatguard.KeyStrategy;
import java.time.DayOfWeek;
import java.util.AbstractCollection;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Collections, maps and texts that are more, or less, than their members in order. */
@SuppressWarnings({"UnusedVariable", "serial", "JavaUtilDate"}) // keys read these by reflection
class ContainerKeyTest {
  record Item(String name) {}

  static final class Cart extends ArrayList<String> {
    final String customer;

    Cart(String customer, String item) {
      super(List.of(item));
      this.customer = customer;
    }
  }

  static final class Prices extends HashMap<String, Integer> {
    final int shop;

    Prices(int shop, int price, int sentAt) {
      super(Map.of("tea", price, "sentAt", sentAt));
      this.shop = shop;
    }
  }

  static final class Tags extends HashSet<String> {}

  static class Items extends AbstractList<String> {
    private final String[] items = {"tea", "", ""};
    private int used = 1;

    @Override
    public String get(int index) {
      return items[index];
    }

    @Override
    public int size() {
      return used;
    }
  }

  static final class Page extends Items {
    final int number;

    Page(int number) {
      this.number = number;
    }
  }

  static final class Wishes extends ForwardingList<String> {
    final List<String> items = List.of("tea");
    final List<String> coupons;

    Wishes(String... coupons) {
      this.coupons = List.of(coupons);
    }

    @Override
    protected List<String> delegate() {
      return items;
    }
  }

  static final class Deadline extends Date {
    final String zone;

    Deadline(String zone) {
      super(0);
      this.zone = zone;
    }
  }

  static class Steps extends AbstractCollection<String> {
    final List<String> steps = List.of("b", "a");

    @Override
    public Iterator<String> iterator() {
      return steps.iterator();
    }

    @Override
    public int size() {
      return steps.size();
    }
  }

  static final class OwnBag extends Steps {
    @Override
    public boolean equals(Object other) {
      return other instanceof OwnBag that && Set.copyOf(steps).equals(Set.copyOf(that.steps));
    }

    @Override
    public int hashCode() {
      return size();
    }
  }

  interface Text extends CharSequence {
    @Override
    default int length() {
      return toString().length();
    }

    @Override
    default char charAt(int index) {
      return toString().charAt(index);
    }

    @Override
    default CharSequence subSequence(int start, int end) {
      return toString().subSequence(start, end);
    }
  }

  record Name(String text) implements Text {
    @Override
    public String toString() {
      return text;
    }
  }

  record CardNumber(String digits) implements Text {
    @Override
    public String toString() {
      return digits.substring(digits.length() - 4);
    }
  }

  record Translation(String text, String language) implements Text {
    @Override
    public String toString() {
      return text;
    }
  }

  @Test
  void aMultisetCountsItsMembersInAnyOrder() {
    List<String> words = List.of("cake", "tea", "tea");
    assertOneKey(
        LinkedHashMultiset.create(List.of("tea", "cake", "tea")),
        HashMultiset.create(words),
        TreeMultiset.create(words),
        ImmutableMultiset.of("tea", "tea", "cake"));
    Item tea = new Item("tea");
    assertOneKey(ImmutableMultiset.of(tea, 1, tea), ImmutableMultiset.of(1, tea, tea));
    assertDifferentKeys(
        ImmutableMultiset.of(tea, tea, 1), ImmutableMultiset.of(tea, 1, 1), ImmutableMultiset.of());
  }

  @Test
  void aHeapAndAHashMapsValuesCountInAnyOrder() {
    assertOneKey(new PriorityQueue<>(List.of(1, 2, 3)), new PriorityQueue<>(List.of(1, 3, 2)));
    // These two keys have one hash, so they stay in the order in which they came.
    Map<String, Integer> one = new HashMap<>(Map.of("Aa", 1));
    one.put("BB", 2);
    Map<String, Integer> other = new HashMap<>(Map.of("BB", 2));
    other.put("Aa", 1);
    assertOneKey(one.values(), Collections.unmodifiableCollection(other.values()));
  }

  @Test
  void aCollectionThatHasAnOrderKeepsIt() {
    assertOneKey(
        List.of("b", "a"),
        new ArrayDeque<>(List.of("b", "a")),
        Collections.unmodifiableCollection(List.of("b", "a")),
        new TreeMap<>(Map.of(1, "b", 2, "a")).values(),
        new EnumMap<>(Map.of(DayOfWeek.MONDAY, "b", DayOfWeek.FRIDAY, "a")).values(),
        ImmutableList.of("c", "b", "a").subList(1, 3),
        new Steps());
  }

  @Test
  void aCollectionWhoseOrderIsUnknownIsRefused() {
    assertRefused(Map.of(1, "a", 2, "b").values(), "parts[1]", "order");
    assertRefused(new OwnBag(), "parts[1]", "order");
  }

  @Test
  void theFieldsThatAClassAddsToAContainerOrAValueCount() {
    assertDifferentKeys(
        new Cart("ann", "tea"),
        new Cart("bob", "tea"),
        new Cart("ann", "cake"),
        new Prices(1, 5, 0),
        new Prices(2, 5, 0),
        new Prices(1, 6, 0),
        new Page(1),
        new Page(2),
        new Wishes(),
        new Wishes("half-off"),
        new Deadline("UTC"),
        new Deadline("CET"));
    assertOneKey(new Cart("ann", "tea"), new Cart("ann", "tea"));
  }

  @Test
  void addedFieldsStillCountWhenAStrategyLeavesOutAnEntry() {
    KeyStrategy<Prices> keys = KeyStrategy.content("prices", "sentAt");
    assertThat(keys.keyOf(new Prices(1, 5, 0)))
        .isEqualTo(keys.keyOf(new Prices(1, 5, 9)))
        .isNotEqualTo(keys.keyOf(new Prices(2, 5, 0)));
  }

  @Test
  void aClassThatOnlyHoldsItsMembersOrItsTextCountsAsThose() {
    assertOneKey(List.of("tea"), new Items());
    assertOneKey(Set.of(), new Tags());
    assertOneKey("ann", new Name("ann"));
  }

  @Test
  void aTextThatShowsLessThanItHoldsCountsByItsFields() {
    assertDifferentKeys(
        new CardNumber("4000 0002"),
        new CardNumber("5000 0002"),
        new Translation("gift", "en"),
        new Translation("gift", "de"));
    assertOneKey(new CardNumber("4000 0002"), new CardNumber("4000 0002"));
  }

  /** This digest was taken with version 0.1. */
  @Test
  void containersThatWereKeyedRightlyKeepTheirDigests() {
    Object sorted = TreeMultiset.create(List.of("tea", "cake", "tea", "a"));
    Object large = Map.of("a", new byte[17 << 20], "b", Set.of("x".repeat(70_000), 1));
    assertThat(keyOf(List.of(sorted, large, large)).toString())
        .endsWith("e572719e3577a9627f3a92c744975186319c9e214ba624cfc56b013f3438124d");
  }
}
