package io.github.repeatguard.benchmarks;

import io.github.repeatguard.benchmarks.Contender.Role;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.databind.json.JsonMapper;

/**
 * The output folder. Each result is appended as a line of JSON and the report is written anew, so
 * an interrupted run keeps what it has. One JVM writes at a time.
 */
final class Results {
  private static final JsonMapper JSON = new JsonMapper();

  private final Path folder;

  Results(Path folder) {
    this.folder = folder;
  }

  Path report() {
    return folder.resolve("report.md");
  }

  void save(Cell cell) throws IOException {
    append("race.jsonl", cell);
    Progress.say("%s, %s, %s", cell.site(), cell.variant(), cell.load().title);
    for (Cell.Score score : cell.scores()) {
      String verdict =
          cell.fastest(Role.PEER)
              .filter(peer -> score.role() == Role.OURS)
              .map(
                  p ->
                      Units.ratio(score.perSecond() / p.perSecond()) + " " + cell.verdict(score, p))
              .orElse(score.pool());
      Progress.say(
          "  %-22s%9s/s (%s to %s)  p99 %s  CPU %s  %s  check %s",
          score.name(),
          Units.number(score.perSecond()),
          Units.number(score.slowest()),
          Units.number(score.fastest()),
          Units.time(score.p99Nanos()),
          Units.time(score.cpuNanos()),
          verdict,
          score.check());
    }
  }

  void save(Row row) throws IOException {
    Progress.say("  %s: %s", row.subject(), row.columns());
    append("rows.jsonl", row);
  }

  void note(String markdown) {
    Progress.say("%s", markdown);
    try {
      append("notes.jsonl", markdown);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void append(String file, Object value) throws IOException {
    Files.writeString(
        folder.resolve(file),
        JSON.writeValueAsString(value) + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    List<Cell> cells =
        latest("race.jsonl", Cell.class, c -> List.of(c.site(), c.variant(), c.load()));
    cells.sort(
        Comparator.comparing(Cell::site).thenComparing(Cell::variant).thenComparing(Cell::load));
    List<Row> rows = latest("rows.jsonl", Row.class, row -> List.of(row.part(), row.subject()));
    Map<String, String> charts = Charts.of(cells);
    for (Map.Entry<String, String> chart : charts.entrySet()) {
      Files.writeString(folder.resolve(chart.getKey()), chart.getValue());
    }
    List<String> notes = latest("notes.jsonl", String.class, note -> note);
    Files.writeString(report(), Report.of(notes, cells, rows, charts.keySet()));
  }

  private <T> List<T> latest(String file, Class<T> type, Function<T, Object> identity)
      throws IOException {
    Map<Object, T> values = new LinkedHashMap<>();
    if (Files.exists(folder.resolve(file))) {
      for (String line : Files.readAllLines(folder.resolve(file))) {
        T value = JSON.readValue(line, type);
        values.put(identity.apply(value), value);
      }
    }
    return new ArrayList<>(values.values());
  }
}
