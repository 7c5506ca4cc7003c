package io.github.repeatguard;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random values, whose {@code equals} is the oracle for their keys. */
class KeyPropertyTest {
  record Pair(Object left, Object right) {}

  @Test
  void keysAreEqualExactlyWhenValuesAre() {
    Map<Key, Object> byKey = new HashMap<>();
    for (int seed = 0; seed < 20_000; seed++) {
      Random random = new Random(seed * 7919L);
      Object value = value(random, 3);
      Key key = Key.of("op", value);
      assertThat(Key.of("op", disguise(random, value))).as("seed %d", seed).isEqualTo(key);
      assertThat(byKey.computeIfAbsent(key, k -> value)).as("seed %d", seed).isEqualTo(value);
    }
    assertThat(byKey).hasSizeGreaterThan(5000);
  }

  @Test
  void everyCharOfALongTextCountsAcrossBufferBoundaries() {
    Random random = new Random(1);
    for (int i = 0; i < 200; i++) {
      StringBuilder text = new StringBuilder();
      random
          .ints(1 + random.nextInt(20_000), 0, 1 << (7 + random.nextInt(10)))
          .forEach(c -> text.append((char) c));
      Key before = Key.of("op", text, Set.of(text.toString(), 1));
      int at = random.nextInt(text.length());
      String old = text.toString();
      text.setCharAt(at, (char) (text.charAt(at) ^ 1));
      assertThat(
              List.of(
                  before,
                  Key.of("op", text, Set.of(old, 1)),
                  Key.of("op", old, Set.of(text.toString(), 1))))
          .doesNotHaveDuplicates();
    }
  }

  // The few leaves look like tags and lengths, so that a weak framing would collide.
  private static Object value(Random random, int depth) {
    Supplier<Object> child = () -> value(random, depth - 1);
    int size = random.nextInt(4);
    return switch (random.nextInt(depth == 0 ? 2 : 7)) {
      case 0 -> List.of("", "s", ".", "l", "s\1s", "\0").get(random.nextInt(6));
      case 1 -> List.of(0L, 1L, -1L, 23L, 64L, Long.MIN_VALUE).get(random.nextInt(6));
      case 2 -> Stream.generate(child).limit(size).toList();
      case 3 -> new HashSet<>(Stream.generate(child).limit(size).toList());
      case 4 -> Optional.of(child.get());
      case 5 -> new Pair(child.get(), size == 0 ? null : child.get());
      default -> {
        Map<Object, Object> map = new HashMap<>();
        IntStream.range(0, size).forEach(i -> map.put(child.get(), child.get()));
        yield map;
      }
    };
  }

  /** Returns the same content in other classes and, where order means nothing, another order. */
  private static Object disguise(Random random, Object value) {
    if (value instanceof Long number) {
      return BigInteger.valueOf(number);
    } else if (value instanceof List<?> list) {
      return new ArrayDeque<>(list.stream().map(item -> disguise(random, item)).toList());
    } else if (value instanceof Set<?> set) {
      return new LinkedHashSet<>(
          shuffled(random, set).stream().map(item -> disguise(random, item)).toList());
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      shuffled(random, map.keySet())
          .forEach(key -> copy.put(disguise(random, key), disguise(random, map.get(key))));
      return copy;
    } else if (value instanceof Pair pair) {
      return new Pair(disguise(random, pair.left()), disguise(random, pair.right()));
    }
    return value;
  }

  private static List<Object> shuffled(Random random, Set<?> set) {
    List<Object> items = new ArrayList<>(set);
    Collections.shuffle(items, random);
    return items;
  }
}
