package io.github.repeatguard.spring.replay;

import io.github.repeatguard.Codec;
import java.io.IOException;
import java.lang.reflect.Type;

/** Stores a result only if reading its JSON gives an equal one. */
record EqualCopy(Json json, Type type) implements Codec<Object> {
  @Override
  public byte[] encode(Object result) throws IOException {
    JsonResults.requireData(result);
    byte[] bytes = json.write(result, type);
    Object copy = decode(bytes);
    // Writing calls getters, which may fill fields, so the copy is written too.
    json.write(copy, type);
    if (!Comparison.isEqual(result, copy)) {
      throw new IOException(
          "A "
              + result.getClass().getName()
              + " would not come back from JSON as it was. Declare the exact types of what it"
              + " holds, or use @JsonTypeInfo, and let JSON have all its fields");
    }
    return bytes;
  }

  @Override
  public Object decode(byte[] bytes) throws IOException {
    return json.read(bytes, type);
  }
}
