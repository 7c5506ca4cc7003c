package io.github.repeatguard.internal.key;

import io.github.repeatguard.internal.key.Content.Writer;
import io.github.repeatguard.internal.text.Printable;
import io.github.repeatguard.internal.type.Supertypes;
import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.Spliterator;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes arrays, collections and maps by their members. */
final class ContainerWriters {
  /** Collections that may hold a member twice, and whose order means nothing. */
  private static final Set<String> BAGS =
      Set.of(
          "com.google.common.collect.MinMaxPriorityQueue",
          "com.google.common.collect.Multiset",
          "java.util.concurrent.DelayQueue",
          "org.apache.commons.collections4.Bag",
          "org.apache.commons.collections4.MultiSet",
          "org.eclipse.collections.api.bag.Bag");

  /** The classes that make the spliterators of the JDK's bags: hash maps' values, and heaps. */
  private static final Set<Class<?>> BAG_MAKERS =
      Set.of(
          ConcurrentHashMap.class,
          HashMap.class,
          IdentityHashMap.class,
          PriorityBlockingQueue.class,
          PriorityQueue.class,
          WeakHashMap.class);

  /** A multiset can claim billions of members in a few bytes, which must not be copied. */
  private static final int MAX_SORTED_BAG = 1 << 20;

  private ContainerWriters() {}

  static @Nullable Writer of(Class<?> type) {
    if (Object[].class.isAssignableFrom(type)) {
      return ContainerWriters::array;
    } else if (type.isArray()) {
      return (to, array) -> ordered(to, array, boxed(array));
    } else if (Map.class.isAssignableFrom(type)) {
      return (to, map) -> unordered(to, map, 'm', ((Map<?, ?>) map).entrySet());
    } else if (Set.class.isAssignableFrom(type)) {
      return (to, set) -> unordered(to, set, 'u', (Set<?>) set);
    } else if (List.class.isAssignableFrom(type)) {
      return (to, list) -> ordered(to, list, (List<?>) list);
    } else if (Collection.class.isAssignableFrom(type)) {
      return Supertypes.include(type, BAGS)
          ? (to, bag) -> bag(to, (Collection<?>) bag)
          : otherCollection(type);
    } else if (Map.Entry.class.isAssignableFrom(type)) {
      return (to, entry) -> {
        to.descend();
        pair(to, (Map.Entry<?, ?>) entry);
        to.ascend();
      };
    }
    return null;
  }

  static void array(Content to, Object array) {
    ordered(to, array, Arrays.asList((Object[]) array));
  }

  static void mapWithout(Content to, Map<?, ?> map, Set<String> ignored) {
    List<?> kept =
        map.entrySet().stream()
            .filter(entry -> !(entry.getKey() instanceof String name && ignored.contains(name)))
            .toList();
    unordered(to, map, 'm', kept);
  }

  /** Asks each collection for its order, since a wrapper has that of what it wraps. */
  private static Writer otherCollection(Class<?> type) {
    // The JDK's collections state their order. Another's is doubted if it has its own equality.
    boolean mustStateOrder =
        Fields.isFromJdk(type)
            ? type.getEnclosingClass() != EnumMap.class && !Queue.class.isAssignableFrom(type)
            : Stream.of(type.getMethods())
                .anyMatch(
                    m -> m.getName().equals("equals") && m.getDeclaringClass() != Object.class);
    Writer refusal =
        Writers.refusing(type, "does not say whether its order counts; pass a list, set or map");
    return (to, value) -> {
      Collection<?> items = (Collection<?>) value;
      Spliterator<?> order = items.spliterator();
      if (order.hasCharacteristics(Spliterator.ORDERED)) {
        ordered(to, items, items);
      } else if (BAG_MAKERS.contains(order.getClass().getNestHost())) {
        bag(to, items);
      } else if (mustStateOrder) {
        refusal.write(to, items);
      } else {
        ordered(to, items, items);
      }
    };
  }

  /** Writes a bag like a sorted list: in natural order for plain values, and else by bytes. */
  private static void bag(Content to, Collection<?> bag) {
    Class<?> kind = null;
    boolean natural = bag.size() <= MAX_SORTED_BAG;
    for (Iterator<?> members = bag.iterator(); natural && members.hasNext(); ) {
      Object member = members.next();
      kind = kind == null && member != null ? member.getClass() : kind;
      natural = member instanceof Comparable<?> && member.getClass() == kind;
    }
    if (natural && kind != null && (kind.isEnum() || Fields.isFromJdk(kind))) {
      ordered(to, bag, bag.stream().sorted().toList());
    } else {
      unordered(to, bag, 'l', bag);
    }
  }

  // Containers end with a tag instead of starting with a size, which a concurrent one may misstate.
  private static void ordered(Content to, Object container, Collection<?> items) {
    boolean holdsParts = to.place.hasPartsAt(to.descend());
    to.out.tag('l');
    int index = 0;
    for (Object item : items) {
      try {
        if (holdsParts && index < Namesakes.MAX_PARTS) {
          to.place.enterPart(1);
        }
        to.write(item);
      } catch (UnusableContentException unusable) {
        throw unusable.under(container, "[" + index + "]");
      }
      index++;
    }
    to.out.tag('.');
    to.ascend();
  }

  private static void unordered(Content to, Object container, char tag, Collection<?> members) {
    to.descend();
    to.out.tag(tag);
    to.out.openGroup();
    int[] bounds = new int[8];
    int count = 0;
    bounds[0] = to.out.position();
    for (Object member : members) {
      try {
        if (tag == 'm') {
          pair(to, (Map.Entry<?, ?>) member);
        } else {
          to.write(member);
        }
      } catch (UnusableContentException unusable) {
        throw unusable.under(container, stepTo(member));
      }
      if (++count == bounds.length) {
        Encoding.checkMembers(count);
        bounds = Arrays.copyOf(bounds, 2 * count);
      }
      bounds[count] = to.out.position();
    }
    to.out.closeGroup(bounds, count);
    to.out.tag('.');
    to.ascend();
  }

  private static void pair(Content to, Map.Entry<?, ?> entry) {
    to.out.tag('p');
    to.write(entry.getKey());
    to.write(entry.getValue());
  }

  private static String stepTo(@Nullable Object member) {
    return member instanceof Map.Entry<?, ?> entry && entry.getKey() instanceof String name
        ? "[\"" + Printable.of(name) + "\"]"
        : "[*]";
  }

  private static List<Object> boxed(Object array) {
    return new AbstractList<>() {
      @Override
      public Object get(int index) {
        if (array instanceof int[] ints) {
          return ints[index];
        } else if (array instanceof long[] longs) {
          return longs[index];
        }
        return array instanceof double[] doubles ? doubles[index] : Array.get(array, index);
      }

      @Override
      public int size() {
        return Array.getLength(array);
      }
    };
  }
}
