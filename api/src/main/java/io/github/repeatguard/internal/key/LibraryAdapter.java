package io.github.repeatguard.internal.key;

import io.github.repeatguard.internal.type.Supertypes;
import io.github.repeatguard.spi.KeyAdapter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The built-in adapter for one type of a well-known library. It names the type and calls it by
 * reflection, so that no library is needed on the class path.
 */
record LibraryAdapter(Class<?> api, Reader reader) implements KeyAdapter {
  interface Reader {
    @Nullable Object read(LibraryAdapter by, Object value) throws ReflectiveOperationException;
  }

  private static final Map<String, Reader> READERS =
      Map.ofEntries(
          Map.entry("com.fasterxml.jackson.databind.JsonNode", LibraryAdapter::jsonTree),
          Map.entry("tools.jackson.databind.JsonNode", LibraryAdapter::jsonTree),
          Map.entry("com.google.protobuf.MessageOrBuilder", LibraryAdapter::protobufMessage),
          Map.entry(
              "com.google.common.net.MediaType",
              (by, type) ->
                  List.of(
                      by.call(type, "type"),
                      by.call(type, "subtype"),
                      by.call(type, "parameters"))),
          getter("com.google.protobuf.ByteString", "toByteArray"),
          getter("com.google.protobuf.Descriptors$EnumValueDescriptor", "getNumber"),
          getter("com.google.common.collect.Multimap", "asMap"),
          getter("org.apache.commons.collections4.MultiValuedMap", "asMap"),
          getter("org.apache.avro.Schema", "toString"),
          getter("jakarta.json.JsonNumber", "bigDecimalValue"),
          getter("kotlin.Lazy", "getValue"));

  static @Nullable KeyAdapter of(Class<?> type) {
    for (Class<?> api : Supertypes.of(type)) {
      Reader reader = READERS.get(api.getName());
      if (reader != null) {
        return new LibraryAdapter(api, reader);
      }
    }
    return null;
  }

  @Override
  public boolean accepts(Class<?> type) {
    return api.isAssignableFrom(type);
  }

  @Override
  public @Nullable Object contentOf(Object value) throws ReflectiveOperationException {
    return reader.read(this, value);
  }

  private static Map.Entry<String, Reader> getter(String type, String method) {
    return Map.entry(type, (by, value) -> by.call(value, method));
  }

  /** Gives one level of what the tree's JSON would be read as, with no number rounded. */
  private @Nullable Object jsonTree(Object node) throws ReflectiveOperationException {
    return switch (call(node, "getNodeType").toString()) {
      case "OBJECT" -> {
        // Jackson 3 has no fields(), and Jackson 2 has had properties() only since 2.15.
        Iterator<?> entries =
            api.getName().startsWith("tools.")
                ? ((Iterable<?>) call(node, "properties")).iterator()
                : (Iterator<?>) call(node, "fields");
        Map<Object, Object> map = new HashMap<>();
        while (entries.hasNext()) {
          Map.Entry<?, ?> entry = (Map.Entry<?, ?>) entries.next();
          map.put(entry.getKey(), entry.getValue());
        }
        yield map;
      }
      case "ARRAY" -> {
        List<Object> items = new ArrayList<>();
        ((Iterable<?>) node).forEach(items::add);
        yield items;
      }
      case "NUMBER" -> {
        String text = call(node, "numberValue").toString();
        if (text.endsWith("NaN") || text.endsWith("Infinity")) {
          yield text;
        }
        yield text.contains(".") || text.contains("E")
            ? new BigDecimal(text)
            : new BigInteger(text);
      }
      case "STRING" -> call(node, "textValue");
      case "BOOLEAN" -> call(node, "booleanValue");
      case "BINARY" -> Base64.getEncoder().encodeToString((byte[]) call(node, "binaryValue"));
      case "POJO" -> callOwn(node, "getPojo");
      default -> null;
    };
  }

  /** A message's bytes would not do, since they have its map entries in any order. */
  private Object protobufMessage(Object message) throws ReflectiveOperationException {
    Map<Object, Object> content = new HashMap<>();
    content.put("@type", callOwn(call(message, "getDescriptorForType"), "getFullName"));
    content.put("@unknown", callOwn(call(message, "getUnknownFields"), "toByteArray"));
    for (Map.Entry<?, ?> set : ((Map<?, ?>) call(message, "getAllFields")).entrySet()) {
      Object field = set.getKey();
      content.put(
          callOwn(field, (boolean) callOwn(field, "isExtension") ? "getFullName" : "getName"),
          (boolean) callOwn(field, "isMapField")
              ? new HashSet<>((List<?>) set.getValue())
              : set.getValue());
    }
    return content;
  }

  /** Calls a method of the library's public type, since the value's own class may be hidden. */
  private Object call(Object target, String method) throws ReflectiveOperationException {
    return api.getMethod(method).invoke(target);
  }

  private static Object callOwn(Object target, String method) throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }
}
