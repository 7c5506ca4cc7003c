package io.github.repeatguard.spring.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.Codec;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Stores the body of a web response so that a repeat gets the same JSON. It prefers an object, on
 * which the application's advice and converters work as they did, and else keeps the JSON itself.
 *
 * @param view the handler's {@code @JsonView}
 * @param delivery returns what the handler gives back for kept JSON, or throws if nothing will do
 */
record SameJson(Json json, Type type, @Nullable Class<?> view, Conversion<Object, Object> delivery)
    implements Codec<Object> {
  /** Marks kept JSON. No JSON starts with it. */
  private static final char VERBATIM = '!';

  @Override
  public byte[] encode(Object body) throws IOException {
    JsonResults.requireData(body);
    if (body instanceof CharSequence || body instanceof byte[]) {
      // Spring sends these as they are, and not as JSON.
      return new EqualCopy(json, type).encode(body);
    }
    String sent = json.render(body, type, view);
    byte[] object = asObject(body, sent);
    return object != null ? object : (VERBATIM + sent).getBytes(UTF_8);
  }

  @Override
  public Object decode(byte[] bytes) throws Exception {
    return bytes[0] == VERBATIM
        ? delivery.apply(json.verbatim(new String(bytes, 1, bytes.length - 1, UTF_8)))
        : json.read(bytes, type);
  }

  private byte @Nullable [] asObject(Object body, String sent) {
    try {
      byte[] bytes = json.write(body, type);
      Object copy = json.read(bytes, type);
      // An id that comes back as a String would lose its quotes on the way out.
      return copy != null && !(copy instanceof String) && json.render(copy, type, view).equals(sent)
          ? bytes
          : null;
    } catch (IOException | RuntimeException expected) {
      // Many types, such as Spring Data's Page, can be written and not read.
      return null;
    }
  }
}
