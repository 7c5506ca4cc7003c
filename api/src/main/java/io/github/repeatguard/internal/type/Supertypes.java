package io.github.repeatguard.internal.type;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Walks a class's hierarchy, so that types can be told by name without loading optional ones. */
public final class Supertypes {
  private Supertypes() {}

  /** Returns the class, its superclasses and all their interfaces. */
  public static Set<Class<?>> of(Class<?> type) {
    Set<Class<?>> all = new LinkedHashSet<>();
    all.add(type);
    Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
        .forEach(parent -> all.addAll(of(parent)));
    return all;
  }

  /** Returns whether the class is, extends or implements one of these. */
  public static boolean include(Class<?> type, Set<String> names) {
    return of(type).stream().map(Class::getName).anyMatch(names::contains);
  }
}
