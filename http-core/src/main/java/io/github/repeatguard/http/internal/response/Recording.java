package io.github.repeatguard.http.internal.response;

import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Counts a response's bytes, and keeps them while they are few enough to store. */
public final class Recording extends OutputStream {
  /** Leaves room for the headers in the 512 KiB that a guard stores. */
  public static final int LIMIT = 500 * 1024;

  /** How long a handler may write on for a client that has hung up. */
  public static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final byte[] NOTHING = {};

  private final boolean wanted;
  private byte[] bytes = NOTHING;
  private long size;

  public Recording(boolean wanted) {
    this.wanted = wanted;
  }

  @Override
  public void write(int b) {
    if (makeRoom(1)) {
      bytes[(int) size] = (byte) b;
    }
    size++;
  }

  @Override
  public void write(byte[] more, int offset, int length) {
    if (makeRoom(length)) {
      System.arraycopy(more, offset, bytes, (int) size, length);
    }
    size += length;
  }

  public long size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  /** Returns the body, cut at its declared length, or null if not all of it is here. */
  public @Nullable ByteBuffer body(long declared) {
    return wanted && size <= LIMIT && size >= declared
        ? ByteBuffer.wrap(bytes, 0, (int) (declared < 0 ? size : declared))
        : null;
  }

  private boolean makeRoom(int length) {
    long needed = size + length;
    if (!wanted || needed > LIMIT) {
      bytes = NOTHING;
      return false;
    } else if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, (int) Math.min(LIMIT, Math.max(needed, 2 * size)));
    }
    return true;
  }
}
