package io.github.repeatguard.tck;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TckRunnerTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @Test
  void itPrintsALineForEachRuleAndNoPassword() throws Exception {
    try (ToyStore store = new ToyStore()) {
      String url = store.url("").replace("://", "://me:secret@");
      assertThat(run("--provider", "TOY", url, "--rules=1.1, 3.6,g.7")).isZero();
    }
    assertThat(printed.toString(UTF_8))
        .contains("\n1.1  passed ", "\n3.6  not checked ", "storedEntries()", "\nG.7  passed ")
        .doesNotContain("secret", "\n1.2 ");
  }

  @Test
  void aFailureSaysWhichRuleBrokeAndWhatWasDoneAndSeen() throws Exception {
    try (ToyStore store = new ToyStore()) {
      assertThat(run(store.url("ReleasesWithoutTheToken"), "--rules", "2.3")).isEqualTo(1);
    }
    assertThat(printed.toString(UTF_8))
        .contains("\n2.3  FAILED ", "read() by client B gave no entry, but must give [")
        .containsSubsequence(" ms: acquire(", " ms: release(", " ms: read(");
  }

  @Test
  void aCoarseStorePassesOnlyWithItsSlack() throws Exception {
    try (ToyStore store = new ToyStore()) {
      String url = store.url("RoundsTheTtlUpToSeconds");
      assertThat(run(url, "--rules=3.4")).isEqualTo(1);
      assertThat(run(url, "--rules=3.4", "--expiry-slack", " 1 S", "--purge-time=5m")).isZero();
    }
    assertThat(printed.toString(UTF_8)).contains("slack is 1000 ms", "purge time is 300000 ms");
  }

  /** With two addresses in the URL, no proxy can stand in for the store. */
  @Test
  void theLastLineTellsOfUncheckedCasesAndStrictModeFailsOnThem() throws Exception {
    try (ToyStore store = new ToyStore()) {
      String url = store.url("").replaceFirst("//([^/]+)", "//$1,$1");
      assertThat(run(url, "--rules=5.1")).isZero();
      assertThat(lastLine()).startsWith("INCOMPLETE: no case failed, but 2 could not be checked");
      assertThat(run(url, "--rules=5.1", "--strict")).isEqualTo(1);
      assertThat(lastLine()).startsWith("FAILED: 2 of the cases could not be checked");
      assertThat(run(url, "--rules=1.1,1.7,3.6,6", "--strict")).isZero();
      assertThat(lastLine()).startsWith("PASSED");
    }
  }

  @Test
  void itNeedsNoJunit() throws Exception {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.matches(".*(junit|opentest4j)[^/\\\\]*"))
            .collect(joining(File.pathSeparator));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    try (ToyStore store = new ToyStore()) {
      String main = TckRunner.class.getName();
      Process runner =
          new ProcessBuilder(java, "-cp", classPath, main, store.url(""), "--rules=1.1")
              .redirectErrorStream(true)
              .start();
      assertThat(new String(runner.getInputStream().readAllBytes(), UTF_8)).contains("\nPASSED");
      assertThat(runner.waitFor()).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --rules 1.1                                   | Give one store URL, not 0
          toy://me:secret@127.0.0.1 toy://127.0.0.1     | Give one store URL, not 2
          toy://me:secret@127.0.0.1 --provider          | --provider needs a value
          --url=toy://me:secret@127.0.0.1               | The only options are
          toy://me:secret@127.0.0.1 --expiry-slack 5    | Cannot use --expiry-slack
          toy://me:secret@127.0.0.1 --strict=no         | --strict with no value
          toy://me:secret@127.0.0.1 --rules 9.9         | There is no rule "9.9"
          toy://me:secret@127.0.0.1 --provider redisson | No provider named "redisson" accepts
          redis://me:secret@127.0.0.1                   | Providers on the class path: h2, toy
          toy://me:secret@127.0.0.1:x                   | Cannot use the store URL
          """)
  void badArgumentsAreRefusedWithTheReason(String arguments, String reason) throws Exception {
    assertThat(run(arguments.split(" ", -1))).isEqualTo(2);
    assertThat(printed.toString(UTF_8)).contains(reason, "Usage:").doesNotContain("secret");
  }

  private String lastLine() {
    return printed.toString(UTF_8).lines().reduce("", (earlier, later) -> later);
  }

  private int run(String... arguments) throws Exception {
    PrintStream out = new PrintStream(printed, true, UTF_8);
    return TckRunner.run(List.of(arguments), out, out);
  }
}
