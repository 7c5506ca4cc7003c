package io.github.repeatguard.internal.method;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.Codec;
import java.lang.invoke.MethodType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The codecs that a proxy has with no JSON mapper: for types that their text describes whole. */
final class SimpleCodecs {
  private static final Map<Class<?>, Function<String, Object>> PARSERS =
      Map.ofEntries(
          Map.entry(String.class, text -> text),
          Map.entry(Character.class, text -> text.charAt(0)),
          Map.entry(Boolean.class, Boolean::valueOf),
          Map.entry(Byte.class, Byte::valueOf),
          Map.entry(Short.class, Short::valueOf),
          Map.entry(Integer.class, Integer::valueOf),
          Map.entry(Long.class, Long::valueOf),
          Map.entry(Float.class, Float::valueOf),
          Map.entry(Double.class, Double::valueOf),
          Map.entry(BigInteger.class, BigInteger::new),
          Map.entry(BigDecimal.class, BigDecimal::new),
          Map.entry(UUID.class, UUID::fromString));

  private SimpleCodecs() {}

  static @Nullable Codec<?> of(Type type) {
    if (!(type instanceof Class<?> plain)) {
      return null;
    } else if (plain == byte[].class) {
      return Codec.bytes();
    }
    Function<String, Object> parser =
        plain.isEnum() ? name -> constant(plain, name) : PARSERS.get(boxed(plain));
    return parser == null
        ? null
        : Codec.of(
            value -> textOf(value).getBytes(UTF_8),
            bytes -> parser.apply(new String(bytes, UTF_8)));
  }

  static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  private static String textOf(Object value) {
    return value instanceof Enum<?> constant ? constant.name() : value.toString();
  }

  private static Object constant(Class<?> type, String name) {
    return Stream.of(type.getEnumConstants())
        .filter(constant -> textOf(constant).equals(name))
        .findAny()
        .orElseThrow();
  }
}
