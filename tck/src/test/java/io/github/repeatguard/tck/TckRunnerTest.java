package io.github.repeatguard.tck;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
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

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --rules 1.1                                   | Give one store URL, not 0
          toy://me:secret@127.0.0.1 toy://127.0.0.1     | Give one store URL, not 2
          toy://me:secret@127.0.0.1 --provider          | --provider needs a value
          --url=toy://me:secret@127.0.0.1               | The only options are
          toy://me:secret@127.0.0.1 --rules 9.9         | There is no rule "9.9"
          toy://me:secret@127.0.0.1 --provider redisson | No provider named redisson accepts
          redis://me:secret@127.0.0.1                   | The class path has [h2, toy]
          toy://me:secret@127.0.0.1:x                   | Cannot use the store URL
          """)
  void badArgumentsAreRefusedWithTheReason(String arguments, String reason) throws Exception {
    assertThat(run(arguments.split(" ", -1))).isEqualTo(2);
    assertThat(printed.toString(UTF_8)).contains(reason, "Usage:").doesNotContain("secret");
  }

  private int run(String... arguments) throws Exception {
    PrintStream out = new PrintStream(printed, true, UTF_8);
    return TckRunner.run(List.of(arguments), out, out);
  }
}
