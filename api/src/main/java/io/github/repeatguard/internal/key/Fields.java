package io.github.repeatguard.internal.key;

import io.github.repeatguard.KeyIgnore;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The instance fields of a class, and what each is to a key. Used by one thread. */
public final class Fields {
  /** What a field that is neither transient nor ignored holds. */
  enum Role {
    CONTENT,
    /** The result of hashCode or toString, kept for the next call. */
    CACHE,
    /** A value that a getter works out on first use, which may be a cache or may be content. */
    UNCLEAR
  }

  /** The containers and texts of these libraries hold their members and nothing else. */
  private static final List<String> LIBRARIES =
      List.of(
          "clojure.",
          "com.fasterxml.",
          "com.google.common.",
          "com.google.protobuf.",
          "com.mongodb.",
          "groovy.",
          "io.netty.",
          "io.vavr.",
          "it.unimi.",
          "kotlin.",
          "kotlinx.",
          "org.apache.avro.generic.",
          "org.apache.avro.util.",
          "org.apache.commons.",
          "org.apache.johnzon.",
          "org.codehaus.groovy.",
          "org.eclipse.collections.",
          "org.eclipse.parsson.",
          "org.eclipse.persistence.",
          "org.glassfish.json.",
          "org.hibernate.",
          "org.springframework.core.",
          "org.springframework.data.",
          "org.springframework.http.",
          "org.springframework.messaging.",
          "org.springframework.ui.",
          "org.springframework.util.",
          "scala.");

  /** What these methods of a container read is where it keeps its members. */
  private static final Set<String> MEMBER_ACCESS =
      Set.of(
          "comparator",
          "delegate",
          "entrySet",
          "get",
          "getKey",
          "getLeft",
          "getRight",
          "getValue",
          "iterator",
          "keySet",
          "listIterator",
          "size",
          "values");

  private static final Set<String> CACHING = Set.of("hashCode", "toString");
  private static final Set<String> MAY_READ_A_CACHE =
      Set.of("hashCode", "toString", "equals", "<init>");

  final List<Field> all = new ArrayList<>();
  private final List<Class<?>> levels = new ArrayList<>();
  private final List<MethodCode> methods = new ArrayList<>();

  /** Lists the fields of a class and its superclasses, up to the first that {@code stop} takes. */
  Fields(Class<?> type, Predicate<Class<?>> stop) {
    for (Class<?> level = type; !stop.test(level); level = level.getSuperclass()) {
      levels.add(level);
      Stream.of(level.getDeclaredFields())
          .filter(field -> !Modifier.isStatic(field.getModifiers()))
          .forEach(all::add);
    }
  }

  /** Returns the fields that a user's class adds to the container or value that it is. */
  static Fields addedBy(Class<?> type) {
    Fields fields = new Fields(type, Fields::isFromLibrary);
    fields.all.removeIf(field -> !counts(field) || fields.roleOf(field) == Role.CACHE);
    if (!fields.all.isEmpty() && !extendsConcreteLibraryClass(type)) {
      // No superclass holds the members, so some of these fields do.
      Set<String> storage = new HashSet<>();
      for (MethodCode method : fields.methods()) {
        if (MEMBER_ACCESS.contains(method.name())) {
          storage.addAll(fields.through(method, call -> true, MethodCode::reads));
        }
      }
      fields.all.removeIf(field -> storage.contains(field.getName()));
    }
    return fields;
  }

  /**
   * Returns the fields in which an object and its copy must agree: all but the JDK's, caches, an
   * entity's bookkeeping, and where a container keeps its members.
   */
  public static List<Field> stateOf(Class<?> type) {
    if (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) {
      return addedBy(type).all;
    }
    Fields fields = new Fields(type, Fields::isFromJdk);
    return fields.all.stream()
        .filter(field -> !field.getName().matches("\\$\\$_hibernate_.*|_persistence_.*"))
        .filter(field -> !field.isSynthetic() && fields.roleOf(field) != Role.CACHE)
        .toList();
  }

  /** Returns whether the nearest of the JDK's or a library's classes above this one is concrete. */
  static boolean extendsConcreteLibraryClass(Class<?> type) {
    Class<?> base = type;
    while (!isFromLibrary(base)) {
      base = base.getSuperclass();
    }
    return base != Object.class && !Modifier.isAbstract(base.getModifiers());
  }

  static boolean counts(Field field) {
    return !field.isSynthetic()
        && !Modifier.isTransient(field.getModifiers())
        && !field.isAnnotationPresent(KeyIgnore.class);
  }

  /** Returns whether a class belongs to the JDK. */
  public static boolean isFromJdk(Class<?> type) {
    String module = type.getModule().getName();
    return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
  }

  static boolean isFromLibrary(Class<?> type) {
    return isFromJdk(type) || LIBRARIES.stream().anyMatch(type.getName()::startsWith);
  }

  /**
   * Tells content from a cache by what the class's methods do with the field. It is a cache if only
   * hashCode or toString fills it, no constructor or setter is given it, and no getter shows it.
   */
  Role roleOf(Field field) {
    if (Modifier.isFinal(field.getModifiers())) {
      return Role.CONTENT;
    }
    String name = field.getName();
    boolean cached = false;
    boolean lazy = false;
    boolean given = false;
    boolean exposed = Modifier.isPublic(field.getModifiers());
    for (MethodCode method : methods()) {
      if (!method.descriptor().startsWith("()") || method.name().equals("<init>")) {
        given |= method.assigns().contains(name);
      } else if (CACHING.contains(method.name())) {
        cached |= writes(method, name);
      } else {
        lazy |= writes(method, name) && isLazyGetter(method, field);
      }
      exposed |=
          method.reads().contains(name)
              && !method.descriptor().equals("()V")
              && !MAY_READ_A_CACHE.contains(method.name());
    }
    if (cached) {
      return given || exposed ? Role.UNCLEAR : Role.CACHE;
    }
    return lazy && !given ? Role.UNCLEAR : Role.CONTENT;
  }

  /** A getter that only fills in a default, such as JAXB's empty list, uses no other member. */
  private boolean isLazyGetter(MethodCode method, Field field) {
    MethodType getter = MethodType.methodType(field.getType());
    return field.getType() != boolean.class
        && Stream.of(getter, getter.unwrap())
            .anyMatch(type -> type.descriptorString().equals(method.descriptor()))
        && method.reads().contains(field.getName())
        && (method.reads().size() > 1 || !method.calls().isEmpty());
  }

  /** Also follows calls that return nothing, since a method may leave the work to one. */
  private boolean writes(MethodCode method, String field) {
    return through(method, call -> call.endsWith("()V"), MethodCode::writes).contains(field);
  }

  /** Gathers the field names of a method and of the methods that it calls, directly or not. */
  private Set<String> through(
      MethodCode start, Predicate<String> follow, Function<MethodCode, Set<String>> names) {
    List<MethodCode> reached = new ArrayList<>(List.of(start));
    Set<String> followed = new HashSet<>();
    Set<String> gathered = new HashSet<>();
    for (int i = 0; i < reached.size(); i++) {
      gathered.addAll(names.apply(reached.get(i)));
      for (String call : reached.get(i).calls()) {
        if (follow.test(call) && !call.startsWith("<init>") && followed.add(call)) {
          methods.stream()
              .filter(m -> call.equals(m.name() + m.descriptor()))
              .forEach(reached::add);
        }
      }
    }
    return gathered;
  }

  /** Reads the class files on first use, which a class with only final fields never comes to. */
  private List<MethodCode> methods() {
    if (methods.isEmpty()) {
      levels.forEach(level -> methods.addAll(MethodCode.in(level, levels)));
    }
    return methods;
  }
}
