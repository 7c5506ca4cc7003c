package io.github.repeatguard.internal.key;

import io.github.repeatguard.internal.key.Content.Writer;
import io.github.repeatguard.internal.text.Printable;
import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses how each class is encoded in a key, and encodes the containers. */
final class Writers {
  private static final ClassValue<Writer> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Writer computeValue(Class<?> type) {
          return choose(type);
        }
      };

  private Writers() {}

  static Writer of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  private static Writer choose(Class<?> type) {
    Writer value = ValueWriters.of(type);
    if (value != null) {
      return value;
    } else if (type == Content.Without.class) {
      return (to, without) -> without(to, (Content.Without) without);
    } else if (Object[].class.isAssignableFrom(type)) {
      return (to, array) -> ordered(to, array, Arrays.asList((Object[]) array));
    } else if (type.isArray()) {
      return (to, array) -> ordered(to, array, boxed(array));
    } else if (Map.class.isAssignableFrom(type)) {
      return (to, map) -> unordered(to, map, 'm', ((Map<?, ?>) map).entrySet());
    } else if (Set.class.isAssignableFrom(type)) {
      return (to, set) -> unordered(to, set, 'u', (Set<?>) set);
    } else if (Collection.class.isAssignableFrom(type)) {
      return (to, items) -> ordered(to, items, (Collection<?>) items);
    } else if (Map.Entry.class.isAssignableFrom(type)) {
      return (to, entry) -> {
        to.descend();
        pair(to, (Map.Entry<?, ?>) entry);
        to.ascend();
      };
    }
    return FieldWriter.of(type);
  }

  // Containers end with a tag instead of starting with a size, which a concurrent one may misstate.
  private static void ordered(Content to, Object container, Collection<?> items) {
    to.descend();
    to.out.tag('l');
    int index = 0;
    for (Object item : items) {
      try {
        to.write(item);
      } catch (Refusal refusal) {
        throw refusal.under(container, "[" + index + "]");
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
      } catch (Refusal refusal) {
        throw refusal.under(container, stepTo(member));
      }
      if (++count == bounds.length) {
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

  private static void without(Content to, Content.Without without) {
    Object request = without.request();
    Set<String> ignored = without.ignored();
    if (request instanceof Map<?, ?> map) {
      List<?> kept =
          map.entrySet().stream()
              .filter(entry -> !(entry.getKey() instanceof String name && ignored.contains(name)))
              .toList();
      unordered(to, map, 'm', kept);
    } else if (of(request.getClass()) instanceof FieldWriter fields) {
      fields.without(ignored).write(to, request);
    } else {
      to.write(request); // gives the better reason, if the request has no stable content at all
      throw new Refusal("is a " + request.getClass().getName() + ", which has no field to ignore");
    }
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
