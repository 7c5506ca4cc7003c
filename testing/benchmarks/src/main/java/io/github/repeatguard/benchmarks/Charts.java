package io.github.repeatguard.benchmarks;

import io.github.repeatguard.benchmarks.Cell.Score;
import io.github.repeatguard.benchmarks.Contender.Role;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The race as SVG bar charts. Each group of bars has a scale of its own, from zero. */
final class Charts {
  private static final int LEFT = 190;
  private static final int WIDTH = 440;
  private static final int LINE = 18;

  private record Bar(String name, Role role, double value, String text) {}

  private Charts() {}

  /** Returns the charts by file name: the ratios, and one for each store and variant. */
  static Map<String, String> of(List<Cell> cells) {
    Map<String, List<Bar>> ratios = new LinkedHashMap<>();
    Map<String, Map<String, List<Bar>>> races = new LinkedHashMap<>();
    for (Cell cell : cells) {
      races
          .computeIfAbsent(cell.site() + ", " + cell.variant(), name -> new LinkedHashMap<>())
          .put(cell.load().title, cell.scores().stream().map(Charts::bar).toList());
      Score peer = cell.fastest(Role.PEER).orElse(null);
      if (peer != null && cell.variant() == Variant.WINDOW) {
        String group = cell.load().title + " (target " + cell.target() + ")";
        for (Score ours : cell.ours()) {
          double ratio = ours.perSecond() / peer.perSecond();
          ratios
              .computeIfAbsent(
                  group,
                  name -> new ArrayList<>(List.of(new Bar("fastest peer", Role.PEER, 1, "1.00x"))))
              .add(new Bar(Report.subject(cell, ours), Role.OURS, ratio, Units.ratio(ratio)));
        }
      }
    }
    Map<String, String> charts = new LinkedHashMap<>();
    if (!ratios.isEmpty()) {
      charts.put("ratios.svg", draw("RepeatGuard's throughput over the fastest peer's", ratios));
    }
    races.forEach(
        (name, groups) ->
            charts.put(name.replace(", ", "-") + ".svg", draw(name + ": calls a second", groups)));
    return charts;
  }

  private static Bar bar(Score score) {
    return new Bar(score.name(), score.role(), score.perSecond(), Units.number(score.perSecond()));
  }

  private static String draw(String title, Map<String, List<Bar>> groups) {
    StringBuilder body = new StringBuilder();
    int y = 30;
    for (Map.Entry<String, List<Bar>> group : groups.entrySet()) {
      y += LINE + 10;
      body.append(text(LEFT, y, "font-weight=\"bold\"", group.getKey()));
      double longest = group.getValue().stream().mapToDouble(Bar::value).max().orElseThrow();
      for (Bar bar : group.getValue()) {
        y += LINE;
        long length = Math.round(bar.value() / longest * WIDTH);
        String colour =
            switch (bar.role()) {
              case OURS -> "#1f6feb";
              case PEER -> "#8c959f";
              case FLOOR -> "#d0d7de";
            };
        body.append(text(LEFT - 8, y, "text-anchor=\"end\"", bar.name()));
        body.append(
            "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"13\" fill=\"%s\"/>\n"
                .formatted(LEFT, y - 11, length, colour));
        body.append(text(LEFT + length + 6, y, "", bar.text()));
      }
    }
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="720" height="%s" role="img"
          font-family="sans-serif" font-size="12" fill="#1f2328">
        <title>%s</title>
        <rect width="100%%" height="100%%" fill="#fff"/>
        %s%s</svg>
        """
        .formatted(y + LINE, title, text(16, 28, "font-size=\"16\"", title), body);
  }

  private static String text(long x, int y, String attributes, String text) {
    return "<text x=\"%s\" y=\"%s\" %s>%s</text>\n".formatted(x, y, attributes, text);
  }
}
