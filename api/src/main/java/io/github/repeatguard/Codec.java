package io.github.repeatguard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.run.OwnedCodec;
import org.jspecify.annotations.Nullable;

/**
 * Turns a result into bytes and back, so that repeats can get it. A codec never sees null: a null
 * result is replayed as null. If it throws, repeats get {@link Outcome.AlreadyDone}.
 */
public interface Codec<T extends @Nullable Object> {
  /** Returns the bytes to store, which the guard copies. */
  byte[] encode(T value) throws Exception;

  /** Returns the result that {@link #encode} was given, perhaps in another JVM. */
  T decode(byte[] bytes) throws Exception;

  /**
   * Returns a codec whose results are replayed only to the caller who got them first, for a key
   * that several callers share. Anyone else gets {@link Outcome.AlreadyDone}.
   *
   * @param caller names a user or tenant, like the argument of {@link Key#scopedBy}
   */
  default Codec<T> ownedBy(Object caller) {
    return new OwnedCodec<>(this, Key.ownerDigest(caller));
  }

  /** One direction of a codec. */
  @FunctionalInterface
  interface Conversion<A, B> {
    /** Converts a value. */
    B apply(A value) throws Exception;
  }

  /** Returns a codec of two functions, such as a JSON mapper's. */
  static <T> Codec<T> of(
      Conversion<? super T, byte[]> encode, Conversion<byte[], ? extends T> decode) {
    requireNonNull(encode, "encode");
    requireNonNull(decode, "decode");
    return new Codec<>() {
      @Override
      public byte[] encode(T value) throws Exception {
        return encode.apply(value);
      }

      @Override
      public T decode(byte[] bytes) throws Exception {
        return decode.apply(bytes);
      }
    };
  }

  /** Returns a codec for text, as UTF-8. */
  static Codec<String> string() {
    return of(text -> text.getBytes(UTF_8), bytes -> new String(bytes, UTF_8));
  }

  /** Returns a codec for bytes as they are. */
  static Codec<byte[]> bytes() {
    return of(bytes -> bytes, bytes -> bytes);
  }
}
