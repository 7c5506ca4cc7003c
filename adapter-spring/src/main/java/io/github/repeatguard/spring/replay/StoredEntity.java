package io.github.repeatguard.spring.replay;

import io.github.repeatguard.Codec;
import io.github.repeatguard.http.internal.response.StoredResponse;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;

/** Stores a {@code ResponseEntity}: its status, its headers less cookies, and its body. */
record StoredEntity(Json json, Codec<Object> body) implements Codec<Object> {
  @SuppressWarnings("ArrayRecordComponent") // it lives only on its way to and from JSON
  record Stored(int status, Map<String, List<String>> headers, byte @Nullable [] body) {}

  @Override
  public byte[] encode(Object result) throws Exception {
    ResponseEntity<?> response = (ResponseEntity<?>) result;
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    response.getHeaders().forEach(headers::put);
    headers.remove("Set-Cookie");
    Object value = response.getBody();
    byte[] bytes = value == null ? null : body.encode(value);
    return json.write(new Stored(response.getStatusCode().value(), headers, bytes), Stored.class);
  }

  @Override
  public Object decode(byte[] bytes) throws Exception {
    Stored stored = (Stored) json.read(bytes, Stored.class);
    ResponseEntity.BodyBuilder response = ResponseEntity.status(stored.status());
    Objects.requireNonNullElse(stored.headers(), Map.<String, List<String>>of())
        .forEach((name, values) -> response.header(name, values.toArray(String[]::new)));
    response.header(StoredResponse.REPLAYED_HEADER, "true");
    return stored.body() == null ? response.build() : response.body(body.decode(stored.body()));
  }
}
