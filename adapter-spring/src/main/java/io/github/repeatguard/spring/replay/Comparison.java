package io.github.repeatguard.spring.replay;

import io.github.repeatguard.internal.key.Fields;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;

/**
 * Compares a result with its copy, class by class and field by field. Its own {@code equals} would
 * not do: many classes have none, and an entity's looks only at the id.
 */
final class Comparison {
  private static final Map<Class<?>, List<Field>> FIELDS = new ConcurrentReferenceHashMap<>();

  /** Each object that has been reached, with its copy. It ends the walk round a cycle. */
  private final IdentityHashMap<Object, Object> reached = new IdentityHashMap<>();

  private Comparison() {}

  static boolean isEqual(Object result, @Nullable Object copy) {
    return new Comparison().same(result, copy);
  }

  @SuppressWarnings("ReferenceEquality") // identity is the short cut, and the test for a cycle
  private boolean same(@Nullable Object value, @Nullable Object copy) {
    if (value == copy || value == null || copy == null) {
      return value == copy;
    }
    Class<?> type = value.getClass();
    boolean sameClass = type == copy.getClass();
    if (value instanceof Optional<?> optional) {
      return sameClass && same(optional.orElse(null), ((Optional<?>) copy).orElse(null));
    } else if (value instanceof Object[] array) {
      return sameClass && inOrder(Arrays.asList(array), Arrays.asList((Object[]) copy));
    }
    boolean isContainer = value instanceof Collection<?> || value instanceof Map<?, ?>;
    if (!isContainer && (type.isArray() || value instanceof Enum<?> || Fields.isFromJdk(type))) {
      // A bare Object is a lock, and holds nothing.
      return sameClass && (type == Object.class || Objects.deepEquals(value, copy));
    } else if (reached.put(value, copy) == copy) {
      return true;
    }
    List<Field> fields = FIELDS.computeIfAbsent(type, Fields::stateOf);
    // Which of the JDK's lists holds the members makes no difference to a caller.
    return (sameClass || (isContainer && fields.isEmpty()))
        && (isContainer ? sameMembers(value, copy) : !extendsJdkValue(type) || value.equals(copy))
        && fields.stream().allMatch(field -> sameIn(field, value, copy));
  }

  private boolean sameIn(Field field, Object value, Object copy) {
    return field.trySetAccessible()
        && same(ReflectionUtils.getField(field, value), ReflectionUtils.getField(field, copy));
  }

  private boolean sameMembers(Object value, Object copy) {
    if (value instanceof Map<?, ?> map) {
      return copy instanceof Map<?, ?> other
          && inAnyOrder(map.keySet(), other.keySet())
          && map.entrySet().stream().allMatch(e -> same(e.getValue(), other.get(e.getKey())));
    } else if (value instanceof Set<?> set) {
      return copy instanceof Set<?> other && inAnyOrder(set, other);
    }
    return copy instanceof Collection<?> other
        && !(copy instanceof Set<?>)
        && inOrder((Collection<?>) value, other);
  }

  private boolean inOrder(Collection<?> members, Collection<?> copies) {
    Iterator<?> copy = copies.iterator();
    return members.size() == copies.size()
        && members.stream().allMatch(member -> same(member, copy.next()));
  }

  private boolean inAnyOrder(Set<?> members, Set<?> copies) {
    Map<@Nullable Object, @Nullable Object> byEquality = new HashMap<>();
    copies.forEach(copy -> byEquality.put(copy, copy));
    if (!byEquality.keySet().equals(members)) {
      // Members that have no equals can be paired only by their places.
      return inOrder(members, copies);
    }
    return members.stream().allMatch(member -> same(member, byEquality.get(member)));
  }

  /** The JDK's fields cannot be read, so its part of such an object is left to equals. */
  private static boolean extendsJdkValue(Class<?> type) {
    Class<?> base = type;
    while (!Fields.isFromJdk(base)) {
      base = base.getSuperclass();
    }
    return base != Object.class && base != Record.class && base != Number.class;
  }
}
