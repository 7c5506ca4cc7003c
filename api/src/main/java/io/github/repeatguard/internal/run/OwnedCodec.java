package io.github.repeatguard.internal.run;

import io.github.repeatguard.Codec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Stores the digest of a result's owner before the result, and decodes it for nobody else. */
public final class OwnedCodec<T extends @Nullable Object> implements Codec<T> {
  /** An expected refusal, so it has no stack trace and is not logged. */
  public static final class OtherOwnerException extends Exception {
    private static final long serialVersionUID = 1L;

    OtherOwnerException() {
      super("The result belongs to another caller", null, false, false);
    }
  }

  private final Codec<T> codec;
  private final byte[] owner;

  public OwnedCodec(Codec<T> codec, byte[] owner) {
    this.codec = codec;
    this.owner = owner;
  }

  @Override
  public byte[] encode(T value) throws Exception {
    byte[] result = codec.encode(value);
    return ByteBuffer.allocate(owner.length + result.length).put(owner).put(result).array();
  }

  @Override
  public T decode(byte[] bytes) throws Exception {
    if (!owns(bytes)) {
      throw new OtherOwnerException();
    }
    return codec.decode(Arrays.copyOfRange(bytes, owner.length, bytes.length));
  }

  /** Returns what to store for a null result. */
  public byte[] encodeNull() {
    return owner;
  }

  public boolean owns(byte[] bytes) {
    int size = owner.length;
    return bytes.length >= size && Arrays.equals(bytes, 0, size, owner, 0, size);
  }
}
