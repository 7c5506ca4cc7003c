package io.github.repeatguard.spring;

import io.github.repeatguard.Codec;
import io.github.repeatguard.internal.method.Supertypes;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.http.ResponseEntity;

/** Codecs that replay a result through the application's JSON mapper. */
public final class JsonResults {
  private static final String RESPONSE = "org.springframework.http.ResponseEntity";

  /** Writing one of these would use it up before its caller gets it, or lose its meaning. */
  private static final Set<String> NOT_DATA =
      Set.of(
          "java.io.Closeable",
          "java.util.Iterator",
          "org.springframework.core.io.InputStreamSource",
          "org.springframework.http.HttpEntity",
          "org.springframework.web.servlet.ModelAndView",
          "org.springframework.web.servlet.View");

  private JsonResults() {}

  /** Returns null for a type that JSON cannot bring back. */
  public static @Nullable Codec<?> codecFor(
      ResolvableType type, ConfigurableListableBeanFactory beans) {
    boolean isResponse = type.toClass().getName().equals(RESPONSE);
    ResolvableType data = isResponse ? type.getGeneric(0) : type;
    if (type.toClass() == Object.class || Supertypes.include(data.toClass(), NOT_DATA)) {
      return null;
    }
    Json json = Json.of(beans);
    if (json == null) {
      throw new IllegalArgumentException(
          "replaying a " + type + " needs one Jackson mapper bean; add Spring Boot's JSON starter");
    }
    Codec<Object> codec =
        new Data(
            json, data.toClass() == Object.class ? Object.class : data.getType(), data.toClass());
    return isResponse ? new Response(json, codec) : codec;
  }

  private record Data(Json json, Type type, Class<?> declared) implements Codec<Object> {
    @Override
    public byte[] encode(Object value) throws IOException {
      Class<?> actual = value.getClass();
      if (actual == declared || value instanceof Collection<?> || value instanceof Map<?, ?>) {
        return json.write(value, type);
      }
      // The body of a ResponseEntity<?> comes back as maps and lists, which render as it did.
      boolean untyped = declared == Object.class;
      if (!(untyped && value instanceof byte[]) && !Supertypes.include(actual, NOT_DATA)) {
        byte[] bytes = json.write(value, type);
        if (untyped || decode(bytes).getClass() == actual) {
          return bytes;
        }
      }
      throw new IOException(
          "A " + actual.getName() + " would not come back from JSON as one; declare that type");
    }

    @Override
    public Object decode(byte[] bytes) throws IOException {
      return json.read(bytes, type);
    }
  }

  private record Response(Json json, Codec<Object> body) implements Codec<ResponseEntity<?>> {
    @SuppressWarnings("ArrayRecordComponent") // it lives only on its way to and from JSON
    record Stored(int status, Map<String, List<String>> headers, byte @Nullable [] body) {}

    @Override
    public byte[] encode(ResponseEntity<?> response) throws Exception {
      Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      response.getHeaders().forEach(headers::put);
      headers.remove("Set-Cookie");
      Object value = response.getBody();
      byte[] bytes = value == null ? null : body.encode(value);
      return json.write(new Stored(response.getStatusCode().value(), headers, bytes), Stored.class);
    }

    @Override
    public ResponseEntity<?> decode(byte[] bytes) throws Exception {
      Stored stored = (Stored) json.read(bytes, Stored.class);
      ResponseEntity.BodyBuilder response = ResponseEntity.status(stored.status());
      Objects.requireNonNullElse(stored.headers(), Map.<String, List<String>>of())
          .forEach((name, values) -> response.header(name, values.toArray(String[]::new)));
      response.header("Idempotent-Replayed", "true");
      return stored.body() == null ? response.build() : response.body(body.decode(stored.body()));
    }
  }
}
