package io.github.repeatguard.internal.key;

import static java.util.stream.Collectors.toCollection;

import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.internal.key.Content.Writer;
import java.io.Closeable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.BaseStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes a record or a plain object by its fields, or refuses one whose fields would mislead. */
final class FieldWriter implements Writer {
  private static final String PASS_DATA = "; pass the data itself, or mark it @KeyIgnore";

  /** Only programmers choose the names, so the shapes of two classes can only meet by chance. */
  private static final int SHAPE_BYTES = 8;

  private final Class<?> type;
  private final Set<String> allNames;
  private final Field[] fields;

  /** Stands for the names of the class and its fields, which so are hashed only once. */
  private final byte[] shape;

  private final Map<Set<String>, FieldWriter> narrowed = new ConcurrentHashMap<>();

  private FieldWriter(Class<?> type, Set<String> allNames, Stream<Field> counted) {
    this.type = type;
    this.allNames = allNames;
    // The sort is stable, so a field comes before the inherited one that it hides.
    fields = counted.sorted(Comparator.comparing(Field::getName)).toArray(Field[]::new);
    Object[] names = Stream.of(fields).map(Field::getName).toArray();
    shape = Arrays.copyOf(Content.digest('N', type.getSimpleName(), "names", names), SHAPE_BYTES);
  }

  static Writer of(Class<?> type) {
    List<Field> all = new ArrayList<>();
    for (Class<?> level = type; !isFieldless(level); level = level.getSuperclass()) {
      String problem = problemWith(level);
      if (problem != null) {
        return refusing(type, problem);
      }
      Stream.of(level.getDeclaredFields())
          .filter(field -> !Modifier.isStatic(field.getModifiers()))
          .forEach(all::add);
    }
    List<Field> wanted = all.stream().filter(f -> !f.isAnnotationPresent(KeyIgnore.class)).toList();
    List<Field> counted =
        wanted.stream()
            .filter(field -> !field.isSynthetic() && !Modifier.isTransient(field.getModifiers()))
            .toList();
    if (type == Object.class) {
      return refusing(type, "has no content" + PASS_DATA);
    } else if (wanted.stream().anyMatch(field -> field.getName().startsWith("val$"))) {
      return refusing(type, "captures local variables" + PASS_DATA);
    } else if (counted.isEmpty() && wanted.stream().anyMatch(field -> !field.isSynthetic())) {
      return refusing(type, "keeps all its content in transient fields" + PASS_DATA);
    } else if (!counted.stream().allMatch(Field::trySetAccessible)) {
      return refusing(type, "is in a closed package; add 'opens' for it to its module-info.java");
    }
    Set<String> names = all.stream().map(Field::getName).collect(toCollection(TreeSet::new));
    return new FieldWriter(type, names, counted.stream());
  }

  @Override
  public void write(Content to, Object value) {
    to.descend();
    to.out.tag('o');
    to.out.raw(shape);
    for (Field field : fields) {
      try {
        to.write(field.get(value));
      } catch (Refusal refusal) {
        throw refusal.under(value, "." + field.getName());
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(field + " was made accessible", e);
      }
    }
    to.ascend();
  }

  /** Returns the writer that this class would have if it lacked those fields. */
  FieldWriter without(Set<String> ignored) {
    return narrowed.computeIfAbsent(ignored, this::narrow);
  }

  private FieldWriter narrow(Set<String> ignored) {
    if (!allNames.containsAll(ignored)) {
      throw new Refusal(
          String.format(
              "is a %s, whose fields %s lack one of those to ignore, %s",
              type.getName(), allNames, new TreeSet<>(ignored)));
    }
    return new FieldWriter(
        type, allNames, Stream.of(fields).filter(field -> !ignored.contains(field.getName())));
  }

  private static boolean isFieldless(Class<?> type) {
    return type == Object.class || type == Record.class || type == Number.class;
  }

  private static @Nullable String problemWith(Class<?> type) {
    String name = type.getName();
    if (Stream.of(Closeable.class, BaseStream.class, Iterator.class, Future.class)
        .anyMatch(flowing -> flowing.isAssignableFrom(type))) {
      return "is a stream or a source of content, not content" + PASS_DATA;
    } else if (type.isHidden() || type.isSynthetic() || type.isAnonymousClass()) {
      return "is a lambda or an anonymous class" + PASS_DATA;
    } else if (name.contains("$HibernateProxy")) {
      return "is a Hibernate proxy; pass the entity's id, or Hibernate.unproxy(entity)";
    } else if (Proxy.isProxyClass(type) || name.matches(".*\\$(\\$|ByteBuddy|MockitoMock).*")) {
      return "is a proxy" + PASS_DATA;
    } else if (name.endsWith("jackson.databind.JsonNode")) {
      return "is a Jackson tree; pass mapper.convertValue(node, Object.class)";
    } else if (name.startsWith("com.google.protobuf.")) {
      return "is a protobuf object, whose fields hold caches; pass its toByteArray() or its values";
    } else if (isJdk(type)) {
      return "has fields of the JDK's, which differ between versions" + PASS_DATA;
    }
    return null;
  }

  private static boolean isJdk(Class<?> type) {
    String module = type.getModule().getName();
    return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
  }

  private static Writer refusing(Class<?> type, String problem) {
    String reason = "(" + type.getName() + ") " + problem;
    return (to, value) -> {
      throw new Refusal(reason);
    };
  }
}
