package io.github.repeatguard.tck;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.repeatguard.spi.Entry;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** The lines between a JVM and its child. A mark tells them from whatever else the child prints. */
final class Wire {
  private static final String MARK = "@repeatguard-tck ";

  private Wire() {}

  static String line(String id, List<String> words) {
    return MARK
        + id
        + words.stream().map(word -> " " + URLEncoder.encode(word, UTF_8)).collect(joining());
  }

  /** Returns the id and the words of a line, or nothing for a line of other output. */
  static List<String> words(String line) {
    int mark = line.indexOf(MARK);
    return mark < 0
        ? List.of()
        : Arrays.stream(line.substring(mark + MARK.length()).split(" ", -1))
            .map(word -> URLDecoder.decode(word, UTF_8))
            .toList();
  }

  static String word(Entry entry) {
    return entry.token() + ":" + HexFormat.of().formatHex(entry.value());
  }

  static Entry entry(String word) {
    int colon = word.lastIndexOf(':');
    return new Entry(word.substring(0, colon), HexFormat.of().parseHex(word.substring(colon + 1)));
  }
}
