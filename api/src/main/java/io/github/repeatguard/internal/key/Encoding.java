package io.github.repeatguard.internal.key;

import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The bytes of one key's canonical encoding, on their way into SHA-256. Used by one thread. */
final class Encoding {
  private static final long MAX_BYTES = 256L << 20;
  private static final int CHUNK = 4096;
  private static final long LARGE_BYTES = 16L << 20;

  /** Growing and sorting a group takes up to three times its size, and others need memory too. */
  private static final long HEAP_SHARE = Runtime.getRuntime().maxMemory() / 5;

  private static final long MAX_GROUP_BYTES = Math.min(MAX_BYTES, HEAP_SHARE);

  /** What sorting takes for each member besides its bytes: an offset, a reference and an array. */
  private static final int BYTES_PER_MEMBER = 24;

  /** Whether the bytes are only counted. */
  private boolean measuring;

  private @Nullable Runnable onceLarge;

  private @Nullable MessageDigest digest;
  private byte[] buffer = new byte[512];
  private int size;
  private long digested;

  /** How many unordered groups are open. Their bytes stay in the buffer until they are sorted. */
  private int groups;

  /** Takes what to run, once, if the content turns out to be large. */
  Encoding(@Nullable Runnable onceLarge) {
    this.onceLarge = onceLarge;
  }

  /** Returns an encoding that counts bytes against the limit, and keeps none. */
  static Encoding measuring() {
    Encoding encoding = new Encoding(null);
    encoding.measuring = true;
    return encoding;
  }

  long length() {
    return digested + size;
  }

  /** Counts bytes that are not written. */
  void skip(long bytes) {
    checkSize(bytes);
    digested += bytes;
  }

  void tag(char tag) {
    room(1);
    buffer[size++] = (byte) tag;
  }

  /** Writes an unsigned number, seven bits to a byte, lowest first. */
  void count(long count) {
    room(10);
    long rest = count;
    while ((rest & ~0x7FL) != 0) {
      buffer[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    buffer[size++] = (byte) rest;
  }

  void signed(long number) {
    count((number << 1) ^ (number >> 63));
  }

  /**
   * Writes the number of chars, and then each char as a count. UTF-8 would turn every lone
   * surrogate into a question mark, and so give different strings one key.
   */
  void text(String text) {
    int length = text.length();
    if (length <= 0x7F && length < buffer.length - size && ascii(text, length)) {
      return;
    }
    count(length);
    for (int from = 0; from < length; from += CHUNK) {
      int to = Math.min(length, from + CHUNK);
      room(3 * (to - from));
      byte[] out = buffer;
      int end = size;
      for (int i = from; i < to; i++) {
        int c = text.charAt(i);
        for (; c > 0x7F; c >>>= 7) {
          out[end++] = (byte) (c | 0x80);
        }
        out[end++] = (byte) c;
      }
      size = end;
    }
  }

  /** Writes the usual short text with no branch for each char, if it turns out to be ASCII. */
  private boolean ascii(String text, int length) {
    byte[] out = buffer;
    int start = size + 1;
    int all = 0;
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      all |= c;
      out[start + i] = (byte) c;
    }
    if (all <= 0x7F) {
      out[size] = (byte) length;
      size = start + length;
    }
    return all <= 0x7F;
  }

  void bytes(byte[] bytes) {
    count(bytes.length);
    raw(bytes);
  }

  void raw(byte[] bytes) {
    if (measuring) {
      skip(bytes.length);
    } else if (bytes.length > CHUNK && groups == 0) {
      skip(bytes.length);
      flush().update(bytes);
    } else {
      room(bytes.length);
      System.arraycopy(bytes, 0, buffer, size, bytes.length);
      size += bytes.length;
    }
  }

  /** Returns the offset of the next byte, which stays valid while a group is open. */
  int position() {
    return size;
  }

  void openGroup() {
    groups++;
  }

  /** Refuses a group of so many members, which a multiset can claim in a few bytes. */
  static void checkMembers(long members) {
    if (members * BYTES_PER_MEMBER > HEAP_SHARE) {
      throw tooLargeToSort();
    }
  }

  /** Sorts the group's members as unsigned bytes. Member i spans bounds[i] to bounds[i + 1]. */
  void closeGroup(int[] bounds, int members) {
    if (members > 1 && !measuring) {
      byte[][] sorted = new byte[members][];
      Arrays.setAll(sorted, i -> Arrays.copyOfRange(buffer, bounds[i], bounds[i + 1]));
      Arrays.sort(sorted, Arrays::compareUnsigned);
      size = bounds[0];
      for (byte[] member : sorted) {
        System.arraycopy(member, 0, buffer, size, member.length);
        size += member.length;
      }
    }
    groups--;
  }

  byte[] digest() {
    return flush().digest();
  }

  /** Returns what {@link #text} writes for a short string, to be written many times. */
  static byte[] encoded(String text) {
    Encoding encoding = new Encoding(null);
    encoding.openGroup();
    encoding.text(text);
    return Arrays.copyOf(encoding.buffer, encoding.size);
  }

  private void room(int bytes) {
    if (bytes > buffer.length - size) {
      grow(bytes);
    }
  }

  private void grow(int bytes) {
    checkSize(bytes);
    if (measuring) {
      digested += size;
      size = 0;
    } else if (groups == 0) {
      flush();
    } else if (size + bytes > MAX_GROUP_BYTES) {
      throw tooLargeToSort();
    }
    if (bytes > buffer.length - size) {
      long wanted = Math.max(size + bytes, Math.max(1024, 2L * buffer.length));
      buffer = Arrays.copyOf(buffer, (int) Math.min(wanted, MAX_GROUP_BYTES));
    }
  }

  private static UnusableContentException tooLargeToSort() {
    return new UnusableContentException(
        "makes a map or a set too large to sort in this heap; pass an id or a digest of it");
  }

  private void checkSize(long more) {
    if (length() + more > MAX_BYTES) {
      throw new UnusableContentException(
          "takes the key's content past 256 MiB; pass an id or a digest of it");
    } else if (length() + more > LARGE_BYTES && onceLarge != null) {
      Runnable first = onceLarge;
      onceLarge = null;
      first.run();
    }
  }

  private MessageDigest flush() {
    if (digest == null) {
      digest = Sha256.start();
    }
    digest.update(buffer, 0, size);
    digested += size;
    size = 0;
    return digest;
  }
}
