package io.github.repeatguard.spring;

import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.internal.method.Supertypes;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.multipart.MultipartFile;

/** Puts digests in the place of uploads, also inside collections and form objects. */
final class Uploads {
  private static final Set<String> FILE = Set.of("org.springframework.web.multipart.MultipartFile");
  private static final Set<String> PART = Set.of("jakarta.servlet.http.Part");
  private static final int MAX_DEPTH = 100;

  private static final ClassValue<Boolean> IN_CLASS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          // A field of a variable type may hold one, as in Form<MultipartFile>.
          return mayBeIn(ResolvableType.forClass(type))
              || (type.getTypeParameters().length > 0 && !fieldsOf(type).isEmpty());
        }
      };

  private record Upload(@Nullable String name, @Nullable String type, String sha256) {}

  private Uploads() {}

  /** Goes by declared types, so that arguments with no uploads are never walked. */
  static boolean mayBeIn(ResolvableType type) {
    return mayBeIn(type, new HashSet<>());
  }

  static @Nullable Object contentOf(Object argument) {
    try {
      return contentOf(argument, 0);
    } catch (IOException e) {
      throw new UncheckedIOException("Could not read an upload to make its key", e);
    }
  }

  private static boolean mayBeIn(ResolvableType type, Set<Type> seen) {
    Class<?> raw = type.toClass();
    if (!seen.add(type.getType())) {
      return false;
    } else if (type.isArray()) {
      return mayBeIn(type.getComponentType(), seen);
    }
    return Supertypes.include(raw, FILE)
        || Supertypes.include(raw, PART)
        || Stream.of(type.getGenerics()).anyMatch(generic -> mayBeIn(generic, seen))
        || fieldsOf(raw).stream().anyMatch(field -> mayBeIn(ResolvableType.forField(field), seen));
  }

  private static @Nullable Object contentOf(@Nullable Object value, int depth) throws IOException {
    if (value == null) {
      return null;
    } else if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException(
          "An argument with an upload has a cycle; mark the field that closes it @KeyIgnore");
    } else if (value instanceof Optional<?> optional) {
      return Optional.ofNullable(contentOf(optional.orElse(null), depth + 1));
    } else if (value instanceof Object[] array) {
      return contentOf(Arrays.asList(array), depth);
    } else if (value instanceof Collection<?> items) {
      Collection<@Nullable Object> all =
          items instanceof Set<?> ? new HashSet<>() : new ArrayList<>();
      for (Object item : items) {
        all.add(contentOf(item, depth + 1));
      }
      return all;
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, @Nullable Object> all = new HashMap<>();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        all.put(entry.getKey(), contentOf(entry.getValue(), depth + 1));
      }
      return all;
    }
    return IN_CLASS.get(value.getClass()) ? contentOfObject(value, depth) : value;
  }

  private static Object contentOfObject(Object value, int depth) throws IOException {
    if (Supertypes.include(value.getClass(), FILE)) {
      MultipartFile file = (MultipartFile) value;
      return new Upload(
          file.getOriginalFilename(), file.getContentType(), digest(file.getInputStream()));
    } else if (Supertypes.include(value.getClass(), PART)) {
      Part part = (Part) value;
      return new Upload(
          part.getSubmittedFileName(), part.getContentType(), digest(part.getInputStream()));
    }
    Map<String, @Nullable Object> fields = new HashMap<>();
    for (Field field : fieldsOf(value.getClass())) {
      ReflectionUtils.makeAccessible(field);
      fields.put(
          field.getDeclaringClass().getSimpleName() + "." + field.getName(),
          contentOf(ReflectionUtils.getField(field, value), depth + 1));
    }
    return List.of(value.getClass().getSimpleName(), fields);
  }

  /** The fields that count in a key. Those of the JDK and of enums hold no uploads. */
  private static List<Field> fieldsOf(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    if (!type.getName().startsWith("java.") && !type.isEnum()) {
      ReflectionUtils.doWithFields(
          type,
          fields::add,
          field ->
              (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                  && !field.isSynthetic()
                  && !field.isAnnotationPresent(KeyIgnore.class));
    }
    return fields;
  }

  private static String digest(InputStream content) throws IOException {
    MessageDigest digest = Sha256.start();
    try (InputStream in = new DigestInputStream(content, digest)) {
      in.transferTo(OutputStream.nullOutputStream());
    }
    return HexFormat.of().formatHex(digest.digest());
  }
}
