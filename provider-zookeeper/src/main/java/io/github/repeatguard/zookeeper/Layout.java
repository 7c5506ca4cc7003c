package io.github.repeatguard.zookeeper;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.Step.Stored;
import io.github.repeatguard.spi.UnreadableEntryException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names and contents of the nodes below {@code root}. Clients of every version share them.
 *
 * <pre>
 * keys/BUCKET/KEY             "1 EXPIRES_AT TOKEN MARK\n", then the value
 * keys/BUCKET/KEY/MARK        empty; named DUE-UNIQUE
 * due/HOUR/DUE/PAGE/UNIQUE    a note: keys, one a line, that may have expired by DUE
 * clock, sweep                empty; written for the time, and for the turn to sweep
 * </pre>
 *
 * <p>A node's version starts again when it is created again, but a mark's name is never used twice,
 * so the two together name one record. A due time says when to sweep, in seconds since the epoch. A
 * record expires no later than its mark's due time, and a note under that time lists its key.
 */
record Layout(String root) {
  private static final int BUCKETS = 1024;
  static final int DUE_STEP_SECONDS = 10;
  static final int HOUR_SECONDS = 3600;
  private static final int MAX_HEADER_BYTES = 160;
  private static final Pattern HEADER = Pattern.compile("1 (\\d{1,18}) (\\S+) (\\d+-[\\w-]+)\n");

  /** Names one record of a key. */
  record Version(String mark, int node) {}

  String clock() {
    return root + "/clock";
  }

  String sweep() {
    return root + "/sweep";
  }

  String due() {
    return root + "/due";
  }

  String key(String key) {
    return root + "/keys/" + Math.floorMod(key.hashCode(), BUCKETS) + "/" + key;
  }

  String dueFolder(long dueTime) {
    return due() + "/" + (dueTime - dueTime % HOUR_SECONDS) + "/" + dueTime;
  }

  /** Returns the first due time at which a record with this expiry has expired. */
  static long dueTimeAfter(long expiresAt) {
    return (Math.floorDiv(expiresAt - 1, DUE_STEP_SECONDS * 1000L) + 1) * DUE_STEP_SECONDS;
  }

  static String mark(long dueTime, String unique) {
    return dueTime + "-" + unique;
  }

  static long dueTimeOf(String mark) {
    return Long.parseLong(mark, 0, mark.indexOf('-'), 10);
  }

  static String parentOf(String path) {
    return path.substring(0, path.lastIndexOf('/'));
  }

  static byte[] note(Collection<String> keys) {
    return String.join("\n", keys).getBytes(US_ASCII);
  }

  static List<String> keysIn(byte[] note) {
    return new String(note, US_ASCII).lines().toList();
  }

  static byte[] encode(Entry entry, long expiresAt, String mark) {
    byte[] header = ("1 " + expiresAt + " " + entry.token() + " " + mark + "\n").getBytes(US_ASCII);
    byte[] value = entry.value();
    return ByteBuffer.allocate(header.length + value.length).put(header).put(value).array();
  }

  static Stored<Version> decode(String path, byte[] data, int nodeVersion) {
    Matcher header =
        HEADER.matcher(new String(data, 0, Math.min(data.length, MAX_HEADER_BYTES), US_ASCII));
    if (!header.lookingAt()) {
      throw new UnreadableEntryException(
          path + " holds no entry that this version can read. Give RepeatGuard a root of its own.");
    }
    return new Stored<>(
        new Entry(header.group(2), Arrays.copyOfRange(data, header.end(), data.length)),
        Long.parseLong(header.group(1)),
        new Version(header.group(3), nodeVersion));
  }
}
