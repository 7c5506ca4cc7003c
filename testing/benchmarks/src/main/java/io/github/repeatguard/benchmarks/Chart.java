package io.github.repeatguard.benchmarks;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.github.repeatguard.benchmarks.Report.Line;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The race's ratios as SVG bars. Each load's bars have a scale of their own, from zero. */
final class Chart {
  static final String TITLE = "RepeatGuard's throughput as a multiple of its rival's";

  private static final int LEFT = 150;
  private static final int WIDTH = 400;
  private static final int LINE = 18;

  private final StringBuilder body = new StringBuilder();
  private int y = 30;

  private Chart() {}

  static String of(List<Line> lines) {
    Chart chart = new Chart();
    Map<String, List<Line>> loads =
        lines.stream()
            .collect(groupingBy(line -> line.first().load(), LinkedHashMap::new, toList()));
    loads.forEach(chart::group);
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="720" height="%s" role="img"
          font-family="sans-serif" font-size="12" fill="#1f2328">
        <title>%s</title>
        <rect width="100%%" height="100%%" fill="#fff"/>
        <text x="16" y="28" font-size="16">%2$s</text>
        %s</svg>
        """
        .formatted(chart.y + LINE, TITLE, chart.body);
  }

  private void group(String load, List<Line> lines) {
    y += LINE + 10;
    text(LEFT, "font-weight=\"bold\"", load);
    double longest = Math.max(1, lines.stream().mapToDouble(Chart::ratio).max().orElseThrow());
    bar("rival", "#8c959f", 1 / longest, Units.ratio(1));
    for (Line line : lines) {
      String label = Figure.summary(line.figures(Row.RATIO));
      bar(line.first().subject(), "#1f6feb", ratio(line) / longest, label);
    }
  }

  private static double ratio(Line line) {
    return Sample.median(line.figures(Row.RATIO), Figure::value);
  }

  private void bar(String name, String colour, double share, String label) {
    y += LINE;
    long length = Math.round(share * WIDTH);
    text(LEFT - 8, "text-anchor=\"end\"", name);
    body.append(
        "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"13\" fill=\"%s\"/>\n"
            .formatted(LEFT, y - 11, length, colour));
    text(LEFT + length + 6, "", label);
  }

  private void text(long x, String attributes, String text) {
    body.append("<text x=\"%s\" y=\"%s\" %s>%s</text>\n".formatted(x, y, attributes, text));
  }
}
