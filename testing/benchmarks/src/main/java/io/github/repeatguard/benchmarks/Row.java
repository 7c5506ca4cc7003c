package io.github.repeatguard.benchmarks;

import java.util.LinkedHashMap;
import java.util.Map;

/** A line in the table of a part other than the race. {@code subject} tells it from the others. */
record Row(Part part, String subject, Map<String, String> columns) {
  static Row of(Part part, String subject) {
    return new Row(part, subject, new LinkedHashMap<>());
  }

  Row with(String column, Object value) {
    Map<String, String> more = new LinkedHashMap<>(columns);
    more.put(column, value.toString());
    return new Row(part, subject, more);
  }

  Row target(String target, boolean met) {
    return with("Target", target).with("Result", met ? "met" : "missed");
  }
}
