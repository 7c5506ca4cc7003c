package io.github.repeatguard.benchmarks;

import io.github.repeatguard.benchmarks.Figure.Unit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one run measured for one line of a part's table.
 *
 * @param detail whether it belongs in the part's second table, at the end of the report
 * @param load the title of a {@link Load}, or empty
 */
record Row(
    Part part,
    boolean detail,
    String subject,
    String load,
    Map<String, Figure> columns,
    Verdict verdict) {
  /** The column that compares RepeatGuard with its rival. */
  static final String RATIO = "Ratio";

  static final String TARGET = "Target";

  enum Verdict {
    NO_TARGET,
    MET,
    MISSED,
    /** A check failed, which no speed makes up for. */
    FAILED
  }

  static Row of(Part part, String subject) {
    return new Row(part, false, subject, "", Map.of(), Verdict.NO_TARGET);
  }

  static Row detail(Part part, String subject) {
    return new Row(part, true, subject, "", Map.of(), Verdict.NO_TARGET);
  }

  /** Returns what is equal in this line's rows of all runs. */
  List<Object> line() {
    return List.of(part, detail, subject, load);
  }

  Row under(Load callers) {
    return new Row(part, detail, subject, callers.title, columns, verdict);
  }

  /** Adds text, which has no median. */
  Row with(String column, Object text) {
    return add(column, new Figure(Unit.TEXT, 0, text.toString()));
  }

  Row number(String column, double value) {
    return add(column, new Figure(Unit.NUMBER, value, ""));
  }

  Row ratio(String column, double value) {
    return add(column, new Figure(Unit.RATIO, value, ""));
  }

  Row time(String column, double nanos) {
    return add(column, new Figure(Unit.NANOS, nanos, ""));
  }

  Row bytes(String column, double bytes) {
    return add(column, new Figure(Unit.BYTES, bytes, ""));
  }

  Row target(String target, boolean met) {
    return with(TARGET, target).judged(met ? Verdict.MET : Verdict.MISSED);
  }

  /** Adds a ratio, and the least that it should be. */
  Row ratioOfAtLeast(double target, double ratio) {
    return ratio(RATIO, ratio).target(Units.number(target) + "x", ratio >= target);
  }

  Row failedIf(boolean failed) {
    return failed ? judged(Verdict.FAILED) : this;
  }

  private Row judged(Verdict as) {
    return new Row(part, detail, subject, load, columns, as);
  }

  private Row add(String column, Figure figure) {
    Map<String, Figure> more = new LinkedHashMap<>(columns);
    more.put(column, figure);
    return new Row(part, detail, subject, load, more, verdict);
  }
}
