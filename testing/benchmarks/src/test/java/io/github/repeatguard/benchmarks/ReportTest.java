package io.github.repeatguard.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  @TempDir Path folder;

  @Test
  void aFigureIsTheMedianAndRangeOfTheRuns() throws Exception {
    runs(folder, 3.5, 9, 3);

    assertThat(report())
        .contains("| race | redis | 200 threads | 3.50x (3.00x to 9.00x) | 3x | met | 3 |");
  }

  @Test
  void theLowestRunDecidesAndANearMissIsNotRoundedUp() throws Exception {
    runs(folder, 4, 2.999, 5);

    assertThat(report()).contains("| 4.00x (2.99x to 5.00x) | 3x | **missed** in 1 of 3 |");
  }

  @Test
  void aFailedCheckInOneRunOutweighsAnySpeed() throws Exception {
    runs(folder, 4);
    Results.startIn(folder).save(row(9).failedIf(true));

    assertThat(report()).contains("| **FAILED** |").doesNotContain("| met |");
  }

  @Test
  void runsFromAnotherFolderCanBeCopiedIn(@TempDir Path other) throws Exception {
    runs(folder, 4);
    runs(other, 6);
    Path file = Results.allIn(other).get(0).file();
    Files.copy(file, folder.resolve(file.getFileName()));

    assertThat(report()).contains("| 5.00x (4.00x to 6.00x) |");
  }

  @Test
  void aRunThatBrokeOffKeepsItsRowsAndItsNote() throws Exception {
    runs(folder, 4);
    Results broken = Results.startIn(folder);
    broken.save(Row.of(Part.KEYS, "three strings").time("Key.of", 300));
    broken.note("The race failed.");
    Files.writeString(broken.file(), "{\"row\":{\"part", StandardOpenOption.APPEND);

    assertThat(report())
        .contains("| 4.00x | 3x | met | 1 |", "| three strings | 300 ns | 1 |")
        .contains("The race failed.", "Line 3 is unreadable");
  }

  @Test
  void theChartIsWellFormedAndShowsTheRange() throws Exception {
    runs(folder, 4, 6);
    report();

    assertThat(
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(folder.resolve("ratios.svg").toFile())
                .getDocumentElement()
                .getTextContent())
        .contains("redis", "200 threads", "5.00x (4.00x to 6.00x)");
  }

  private static void runs(Path in, double... ratios) throws IOException {
    for (double ratio : ratios) {
      Results.startIn(in).save(row(ratio));
    }
  }

  private static Row row(double ratio) {
    return Row.of(Part.RACE, "redis").under(Load.SERVLET).ratioOfAtLeast(3, ratio);
  }

  private String report() throws IOException {
    return Files.readString(Report.write(folder));
  }
}
