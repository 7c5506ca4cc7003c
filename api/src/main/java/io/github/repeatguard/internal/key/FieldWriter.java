package io.github.repeatguard.internal.key;

import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.internal.key.Content.Writer;
import io.github.repeatguard.internal.key.Fields.Role;
import java.io.Closeable;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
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
  private static final String PASS_DATA =
      "; pass the data itself, mark it @KeyIgnore, or add a KeyAdapter";

  /** Eight bytes will do: no client chooses the names, so nobody can search for a collision. */
  private static final int SHAPE_BYTES = 8;

  private record Counted(Field field, Role role) {}

  private final Class<?> type;
  private final List<String> allNames;
  private final Counted[] fields;

  /** The hidden fields by which an object of an inner class refers to its outer objects. */
  private final Field[] outers;

  /** A digest of the class's name and its fields' names, written in their place for each value. */
  private final byte[] shape;

  private final long shapeNumber;
  private final Namesakes namesakes;
  private final Map<Set<String>, FieldWriter> narrowed = new ConcurrentHashMap<>();

  private FieldWriter(Class<?> type, List<String> allNames, Stream<Counted> kept, Field[] outers) {
    this.type = type;
    this.allNames = allNames;
    this.outers = outers;
    // The sort is stable, so a field comes before the inherited one that it hides.
    fields = kept.sorted(Comparator.comparing(f -> f.field().getName())).toArray(Counted[]::new);
    Object[] names = Stream.of(fields).map(f -> f.field().getName()).toArray();
    shape = Arrays.copyOf(Content.digest('N', type.getSimpleName(), "names", names), SHAPE_BYTES);
    shapeNumber = ByteBuffer.wrap(shape).getLong();
    namesakes = new Namesakes(type, shapeNumber);
  }

  static Writer of(Class<?> type) {
    if (type == Object.class) {
      return Writers.refusing(type, "has no content" + PASS_DATA);
    }
    for (Class<?> level = type; !isFieldless(level); level = level.getSuperclass()) {
      String problem = problemWith(level);
      if (problem != null) {
        return Writers.refusing(type, problem);
      }
    }
    return of(type, new Fields(type, FieldWriter::isFieldless));
  }

  static Writer of(Class<?> type, Fields fields) {
    List<Field> wanted =
        fields.all.stream().filter(f -> !f.isAnnotationPresent(KeyIgnore.class)).toList();
    List<Field> counted = wanted.stream().filter(Fields::counts).toList();
    Field[] outers = wanted.stream().filter(FieldWriter::isOuter).toArray(Field[]::new);
    if (wanted.stream().anyMatch(field -> field.getName().startsWith("val$"))) {
      return Writers.refusing(type, "captures local variables" + PASS_DATA);
    } else if (counted.isEmpty() && wanted.stream().anyMatch(field -> !field.isSynthetic())) {
      return Writers.refusing(type, "keeps all its content in transient fields" + PASS_DATA);
    } else if (!Stream.concat(counted.stream(), Stream.of(outers))
        .allMatch(Field::trySetAccessible)) {
      return Writers.refusing(
          type, "is in a closed package; add 'opens' for it to its module-info.java");
    }
    return new FieldWriter(
        type,
        fields.all.stream().map(Field::getName).sorted().toList(),
        counted.stream().map(field -> new Counted(field, fields.roleOf(field))),
        outers);
  }

  @Override
  public void write(Content to, Object value) {
    namesakes.check(to.place);
    for (Field outer : outers) {
      checkOuter(to, read(outer, value));
    }
    to.descend();
    to.enclosing.add(value);
    to.out.tag('o');
    to.out.raw(shape);
    long placeOfValue = to.place.field;
    for (int i = 0; i < fields.length; i++) {
      Counted counted = fields[i];
      try {
        to.place.field = shapeNumber + i;
        to.write(counted.role() == Role.CONTENT ? read(counted.field(), value) : unfilled(counted));
      } catch (UnusableContentException unusable) {
        throw unusable.under(value, "." + counted.field().getName());
      }
    }
    to.place.field = placeOfValue;
    to.enclosing.remove(to.enclosing.size() - 1);
    to.ascend();
  }

  /** Returns the writer that this class would have if it lacked those fields. */
  FieldWriter without(Set<String> ignored) {
    return narrowed.computeIfAbsent(ignored, this::narrow);
  }

  /** Returns whether the value has one field, which holds the very text that it shows. */
  boolean isJustText(Object value) {
    List<Counted> content = Stream.of(fields).filter(f -> f.role() != Role.CACHE).toList();
    Object held = content.size() == 1 ? read(content.get(0).field(), value) : null;
    return (held instanceof char[] chars ? new String(chars) : held) instanceof CharSequence text
        && value.toString().contentEquals(text);
  }

  private FieldWriter narrow(Set<String> ignored) {
    if (!allNames.containsAll(ignored)) {
      throw new UnusableContentException(
          String.format(
              "is a %s, whose fields %s lack one of those to ignore, %s",
              type.getName(), allNames, new TreeSet<>(ignored)));
    }
    Stream<Counted> kept = Stream.of(fields).filter(f -> !ignored.contains(f.field().getName()));
    return new FieldWriter(type, allNames, kept, outers);
  }

  /** Refuses an outer object, unless it is in the key already or has no fields. */
  private void checkOuter(Content to, @Nullable Object outer) {
    if (outer == null
        || to.enclosing.stream().anyMatch(written -> written == outer)
        || (Writers.of(outer.getClass()) instanceof FieldWriter writer
            && writer.fields.length + writer.outers.length == 0)) {
      return;
    }
    throw new UnusableContentException(
        "("
            + type.getName()
            + ") is of an inner class, and its outer object may be part of the request;"
            + " make the class static, and give it what it needs as fields");
  }

  /** A cache counts as it is before its first use: 0, false or null. */
  private static @Nullable Object unfilled(Counted counted) {
    if (counted.role() == Role.UNCLEAR) {
      throw new UnusableContentException(
          "is filled in on first use, so a request and its repeat may differ in it;"
              + " if it is a cache, mark it transient or @KeyIgnore, or else add a KeyAdapter");
    }
    return Array.get(Array.newInstance(counted.field().getType(), 1), 0);
  }

  private static @Nullable Object read(Field field, Object value) {
    try {
      return field.get(value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(field + " was made accessible", e);
    }
  }

  private static boolean isOuter(Field field) {
    return field.isSynthetic()
        && (field.getName().startsWith("this$") || field.getName().equals("$outer"));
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
    } else if (name.startsWith("com.google.protobuf.")) {
      return "is a protobuf object, whose fields hold caches; pass its toByteArray() or its values";
    } else if (Fields.isFromJdk(type)) {
      return "has fields of the JDK's, which differ between versions" + PASS_DATA;
    }
    return null;
  }
}
