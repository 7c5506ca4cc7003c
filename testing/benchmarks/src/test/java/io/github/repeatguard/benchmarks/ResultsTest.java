package io.github.repeatguard.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.benchmarks.Cell.Score;
import io.github.repeatguard.benchmarks.Contender.Role;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsTest {
  private static final Score FAST_PEER = score("fast", Role.PEER, 1000, 5e6, null);

  @TempDir Path folder;

  @Test
  void theRatioIsToTheFastestPeerAndNeverToTheFloor() throws Exception {
    assertThat(report(score("ours", Role.OURS, 2500, 4e6, null)))
        .contains(
            "| fast (tuned 64) | 1,000 | 5 ms | 2.50x | 2x, p99 no worse | met | 25.00x | 9,000 | 20,000 |");
  }

  @Test
  void aNearMissIsNotRoundedUp() throws Exception {
    assertThat(report(score("ours", Role.OURS, 1999, 4e6, null)))
        .contains("| 1.99x | 2x, p99 no worse | missed |");
  }

  @Test
  void aWorseP99MissesTheTargetAt200Threads() throws Exception {
    assertThat(report(score("ours", Role.OURS, 5000, 6e6, null))).contains("| missed (p99) |");
  }

  @Test
  void aFailedCheckOutweighsAnySpeed() throws Exception {
    assertThat(report(score("ours", Role.OURS, 5000, 1e6, "a key ran twice at a time")))
        .contains("| FAILED |", "FAILED: a key ran twice at a time")
        .doesNotContain("| met |");
  }

  @Test
  void aLaterRunReplacesItsOwnRowsAndKeepsTheRest() throws Exception {
    new Results(folder).save(Row.of(Part.KEYS, "three strings").with("Key.of", "300 ns"));
    report(score("ours", Role.OURS, 1500, 4e6, null));

    assertThat(report(score("ours", Role.OURS, 3000, 4e6, null)))
        .contains("3.00x", "| three strings | 300 ns |")
        .doesNotContain("1.50x");
  }

  @Test
  void chartsAreWellFormedAndShowTheFigures() throws Exception {
    report(score("ours", Role.OURS, 2500, 4e6, null));

    assertThat(textOf("ratios.svg")).contains("redis", "2.50x");
    assertThat(textOf("redis-window.svg")).contains("fast", "1,000", "2,500");
  }

  private String textOf(String chart) throws Exception {
    return DocumentBuilderFactory.newInstance()
        .newDocumentBuilder()
        .parse(folder.resolve(chart).toFile())
        .getDocumentElement()
        .getTextContent();
  }

  private String report(Score ours) throws Exception {
    List<Score> scores =
        List.of(
            ours,
            score("shedlock", Role.PEER, 100, 9e6, null),
            FAST_PEER,
            score("bare", Role.FLOOR, 9000, 1e6, null));
    Results results = new Results(folder);
    results.save(new Cell(Site.REDIS, Variant.WINDOW, Load.SERVLET, 20_000, scores));
    return Files.readString(results.report());
  }

  private static Score score(String name, Role role, double rate, double p99, String fault) {
    return new Score(name, role, "tuned 64", rate, rate, rate, p99, 1000, 0, 0, fault);
  }
}
