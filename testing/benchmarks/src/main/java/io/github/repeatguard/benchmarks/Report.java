package io.github.repeatguard.benchmarks;

import io.github.repeatguard.benchmarks.Cell.Score;
import io.github.repeatguard.benchmarks.Contender.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The results as Markdown. */
final class Report {
  private Report() {}

  static String of(List<String> notes, List<Cell> cells, List<Row> rows, Set<String> charts) {
    StringBuilder page = new StringBuilder("# Benchmark results\n\n");
    notes.forEach(note -> page.append("- ").append(note).append('\n'));
    List<Row> targets = new ArrayList<>();
    List<Row> everyone = new ArrayList<>();
    for (Cell cell : cells) {
      cell.fastest(Role.PEER)
          .ifPresent(peer -> cell.ours().forEach(ours -> targets.add(against(cell, ours, peer))));
      cell.scores().forEach(score -> everyone.add(alone(cell, score)));
    }
    table(page, Part.RACE.title, "Store", targets);
    charts.forEach(chart -> page.append("\n![%s](%s)\n".formatted(chart, chart)));
    for (Part part : Part.values()) {
      table(page, part.title, "What", rows.stream().filter(row -> row.part() == part).toList());
    }
    table(page, "Every contender", "Store", everyone);
    return page.toString();
  }

  static String subject(Cell cell, Score ours) {
    return cell.site() + (ours.name().endsWith("redisson") ? " (redisson)" : "");
  }

  private static Row against(Cell cell, Score ours, Score peer) {
    return conditions(subject(cell, ours), cell)
        .with("Calls/s", Units.number(ours.perSecond()))
        .with("p99", Units.time(ours.p99Nanos()))
        .with("Fastest peer (pool)", peer.name() + " (" + peer.pool() + ")")
        .with("Its calls/s", Units.number(peer.perSecond()))
        .with("Its p99", Units.time(peer.p99Nanos()))
        .with("Ratio", Units.ratio(ours.perSecond() / peer.perSecond()))
        .with("Target", cell.target())
        .with("Result", cell.verdict(ours, peer))
        .with(
            "Against ShedLock",
            cell.scores().stream()
                .filter(score -> score.name().equals(Contender.SHEDLOCK))
                .map(score -> Units.ratio(ours.perSecond() / score.perSecond()))
                .findAny()
                .orElse(""))
        .with("Bare", cell.fastest(Role.FLOOR).map(s -> Units.number(s.perSecond())).orElse(""))
        .with("Pipeline", cell.ceiling() > 0 ? Units.number(cell.ceiling()) : "");
  }

  private static Row alone(Cell cell, Score score) {
    return conditions(cell.site().toString(), cell)
        .with("Contender", score.name())
        .with("Pool", score.pool())
        .with("Calls/s", Units.number(score.perSecond()))
        .with("Rounds", Units.number(score.slowest()) + " to " + Units.number(score.fastest()))
        .with("p99", Units.time(score.p99Nanos()))
        .with("Client CPU a call", Units.time(score.cpuNanos()))
        .with("Check", score.check());
  }

  private static Row conditions(String subject, Cell cell) {
    return Row.of(Part.RACE, subject)
        .with("Variant", cell.variant())
        .with("Load", cell.load().title);
  }

  private static void table(StringBuilder page, String title, String first, List<Row> rows) {
    if (rows.isEmpty()) {
      return;
    }
    List<String> columns =
        rows.stream().flatMap(row -> row.columns().keySet().stream()).distinct().toList();
    page.append("\n## ").append(title).append("\n\n").append(line(first, columns.stream()));
    page.append("|---".repeat(columns.size() + 1)).append("|\n");
    for (Row row : rows) {
      page.append(
          line(row.subject(), columns.stream().map(c -> row.columns().getOrDefault(c, ""))));
    }
  }

  private static String line(String first, Stream<String> rest) {
    return rest.collect(Collectors.joining(" | ", "| " + first + " | ", " |\n"));
  }
}
