package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.Client.LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.repeatguard.spi.Entry;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Rule 4.1. */
final class ValueChecks {
  static final int LARGEST = 513 * 1024;

  private ValueChecks() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.VALUES, "empty and awkward bytes", EARLY, ValueChecks::awkward),
        new Check(Rule.VALUES, "sizes up to 513 KiB", BUSY, ValueChecks::sizes),
        new Check(Rule.VALUES, "large values at once", BUSY, ValueChecks::largeAtOnce));
  }

  /** Returns bytes that do not compress. */
  static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  private static void awkward(Trial t) {
    for (String text : List.of("", "\0", "a\0\0", " a ", ":|\r\n'\"\\%", "\377\376\200", "null")) {
      roundTrip(t, text.getBytes(ISO_8859_1));
    }
  }

  private static void sizes(Trial t) {
    for (int size : List.of(255, 256, 4097, 65_535, 65_536, LARGEST)) {
      roundTrip(t, noise(size));
    }
  }

  private static void roundTrip(Trial t, byte[] value) {
    String key = t.key();
    Entry first = new Entry(Trial.token().repeat(4), value);
    t.a.acquire(key, first, LONG).expect(first);
    t.b.acquire(key, Trial.entry(), LONG).expect(first);
    Entry small = Trial.entry();
    t.a.replace(key, first.token(), small, LONG).expect(true);
    t.b.read(key).expect(small);
    Entry last = new Entry(Trial.token(), value);
    t.a.replace(key, small.token(), last, LONG).expect(true);
    t.b.read(key).expect(last);
    t.a.release(key, last.token());
  }

  /** Together the requests, and then the replies, are more than a store may take in one piece. */
  private static void largeAtOnce(Trial t) throws Exception {
    int count = 12;
    List<String> keys = IntStream.range(0, count).mapToObj(i -> t.key()).toList();
    List<Entry> entries =
        IntStream.range(0, count)
            .mapToObj(i -> new Entry(Trial.token(), noise(i % 2 == 0 ? LARGEST - i : i)))
            .toList();
    t.together(count, i -> t.a.acquire(keys.get(i), entries.get(i), LONG).expectWin());
    t.together(count, i -> t.b.read(keys.get(i)).expect(entries.get(i)));
    t.together(count, i -> t.b.acquire(keys.get(i), Trial.entry(), LONG).expect(entries.get(i)));
    t.together(count, i -> t.a.release(keys.get(i), entries.get(i).token()));
  }
}
