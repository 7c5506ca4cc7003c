package io.github.repeatguard.benchmarks;

import io.github.repeatguard.benchmarks.Row.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All the runs in a folder, as one page of Markdown. */
final class Report {
  private static final String CHART = "ratios.svg";

  /** A line of a table, with its row from each run that measured it. */
  record Line(List<Row> runs) {
    Row first() {
      return runs.get(0);
    }

    List<Figure> figures(String column) {
      return runs.stream().map(row -> row.columns().get(column)).filter(Objects::nonNull).toList();
    }

    /** A target is met only if the lowest run meets it. */
    String result() {
      if (count(Verdict.FAILED) > 0) {
        return "**FAILED**";
      } else if (count(Verdict.MISSED) > 0) {
        return "**missed** in %s of %s".formatted(count(Verdict.MISSED), runs.size());
      }
      return count(Verdict.MET) > 0 ? "met" : "";
    }

    private long count(Verdict verdict) {
      return runs.stream().filter(row -> row.verdict() == verdict).count();
    }
  }

  private final StringBuilder page =
      new StringBuilder(
          """
          # Benchmark results

          A figure is the median of the runs, with their range. A target is met only if every run \
          meets it.

          """);
  private final Map<List<Object>, Line> lines = new LinkedHashMap<>();

  private Report() {}

  /** Writes the report and its chart into the folder, and returns the report's path. */
  static Path write(Path folder) throws IOException {
    Report report = new Report();
    for (Results run : Results.allIn(folder)) {
      report.add(run);
    }
    report.targets();
    for (Part part : Part.values()) {
      List<Line> lines = report.lines(part, false);
      report.table(part.title, lines);
      if (part == Part.RACE && !lines.isEmpty()) {
        Files.writeString(folder.resolve(CHART), Chart.of(lines));
        report.page.append("\n![").append(Chart.TITLE).append("](" + CHART + ")\n");
      }
    }
    for (Part part : Part.values()) {
      report.table(part.title + ", in detail", report.lines(part, true));
    }
    return Files.writeString(folder.resolve("report.md"), report.page);
  }

  private void add(Results run) throws IOException {
    page.append("- `").append(run.file().getFileName()).append("`:");
    for (Results.Entry entry : run.read()) {
      Row row = entry.row();
      if (row != null) {
        lines.computeIfAbsent(row.line(), line -> new Line(new ArrayList<>())).runs().add(row);
      } else {
        page.append(' ').append(entry.note());
      }
    }
    page.append('\n');
  }

  private List<Line> lines(Part part, boolean detail) {
    return lines.values().stream()
        .filter(line -> line.first().part() == part && line.first().detail() == detail)
        .toList();
  }

  private void targets() {
    List<Line> judged =
        Stream.of(Part.values())
            .flatMap(part -> lines(part, false).stream())
            .filter(line -> !line.result().isEmpty())
            .toList();
    table("Targets", judged, List.of(Row.RATIO, Row.TARGET), true);
  }

  private void table(String title, List<Line> shown) {
    List<String> measured =
        shown.stream()
            .flatMap(line -> line.runs().stream())
            .flatMap(row -> row.columns().keySet().stream())
            .distinct()
            .toList();
    table(title, shown, measured, false);
  }

  private void table(String title, List<Line> shown, List<String> measured, boolean namesParts) {
    if (shown.isEmpty()) {
      return;
    }
    Map<String, List<String>> columns = new LinkedHashMap<>();
    if (namesParts) {
      columns.put("Part", shown.stream().map(line -> line.first().part().toString()).toList());
    }
    columns.put("What", shown.stream().map(line -> line.first().subject()).toList());
    columns.put("Load", shown.stream().map(line -> line.first().load()).toList());
    for (String column : measured) {
      columns.put(
          column,
          shown.stream()
              .map(line -> line.figures(column))
              .map(figures -> figures.isEmpty() ? "" : Figure.summary(figures))
              .toList());
    }
    columns.put("Result", shown.stream().map(Line::result).toList());
    columns.put("Runs", shown.stream().map(line -> String.valueOf(line.runs().size())).toList());
    columns.values().removeIf(cells -> cells.stream().allMatch(String::isEmpty));

    page.append("\n## ").append(title).append("\n\n").append(cells(List.copyOf(columns.keySet())));
    page.append("|---".repeat(columns.size())).append("|\n");
    for (int i = 0; i < shown.size(); i++) {
      int line = i;
      page.append(cells(columns.values().stream().map(cells -> cells.get(line)).toList()));
    }
  }

  private static String cells(List<String> texts) {
    return texts.stream().collect(Collectors.joining(" | ", "| ", " |\n"));
  }
}
