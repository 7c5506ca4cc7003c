package io.github.repeatguard.http.internal.admission;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A set of path patterns, as the filters' builder describes them. */
public record PathPatterns(List<Predicate<List<String>>> patterns) {
  public static final PathPatterns NONE = new PathPatterns(List.of());

  /** Splits a path at its slashes, of which doubled and outer ones mean nothing. */
  public static List<String> segments(String path) {
    List<String> segments = new ArrayList<>();
    for (String segment : path.split("/", -1)) {
      if (!segment.isEmpty()) {
        segments.add(segment);
      }
    }
    return segments;
  }

  public PathPatterns and(String... more) {
    return new PathPatterns(
        Stream.concat(patterns.stream(), Stream.of(more).map(PathPatterns::parse)).toList());
  }

  boolean isEmpty() {
    return patterns.isEmpty();
  }

  public boolean match(List<String> path) {
    for (Predicate<List<String>> pattern : patterns) {
      if (pattern.test(path)) {
        return true;
      }
    }
    return false;
  }

  private static Predicate<List<String>> parse(String typed) {
    String text = typed.strip();
    if (text.matches("\\*\\.[^*/?]+")) {
      String ending = text.substring(1);
      return path -> !path.isEmpty() && path.get(path.size() - 1).endsWith(ending);
    }
    List<String> all = segments(text);
    boolean below = !all.isEmpty() && all.get(all.size() - 1).matches("\\*\\*?");
    List<String> fixed =
        all.subList(0, all.size() - (below ? 1 : 0)).stream()
            .map(segment -> segment.matches("\\{\\w+}") ? "*" : segment)
            .toList();
    if (text.isEmpty()
        || text.contains("://")
        || !fixed.stream().allMatch(segment -> segment.matches("\\*|[^*?,{}]+"))) {
      throw new IllegalArgumentException(
          "Cannot use the path pattern \""
              + typed
              + "\". Write one path such as /pay, /api/*, /orders/*/pay or *.do, with no host or"
              + " query");
    }
    return path -> (below || path.size() == fixed.size()) && startsWith(path, fixed);
  }

  private static boolean startsWith(List<String> path, List<String> prefix) {
    for (int i = 0; i < prefix.size(); i++) {
      if (i == path.size() || !(prefix.get(i).equals("*") || prefix.get(i).equals(path.get(i)))) {
        return false;
      }
    }
    return true;
  }
}
