package io.github.repeatguard.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.testsupport.ChildJvm;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the two programs that need no framework, as their pages say to. */
class ProgramsTest {
  @TempDir Path folder;

  @Test
  void aCartIsPaidOnce() {
    assertThat(outputOf(ChildJvm.of(QuickStart.class).options("-Drepeatguard.url=" + url())))
        .containsExactly("Ran[value=paid, confirmed=true]", "AlreadyDone[]");
  }

  @Test
  void aTransferIsBookedOnceHoweverOftenTheProgramRuns() throws SQLException {
    String replayed = "Replayed[value=booked t-1]";
    assertThat(outputOf(ChildJvm.of(Transfers.class, url())))
        .containsExactly("Ran[value=booked t-1, confirmed=false]", replayed);
    assertThat(outputOf(ChildJvm.of(Transfers.class, url()))).containsExactly(replayed, replayed);
    try (Connection db = DriverManager.getConnection(url());
        Statement sql = db.createStatement();
        ResultSet sum = sql.executeQuery("SELECT SUM(cents) FROM transfer")) {
      assertThat(sum.next() ? sum.getLong(1) : -1).isEqualTo(500);
    }
  }

  private String url() {
    return "jdbc:h2:" + folder.resolve("store");
  }

  private static List<String> outputOf(ChildJvm.Builder program) {
    try (ChildJvm jvm = program.start()) {
      Duration patience = Duration.ofMinutes(2);
      assertThat(jvm.awaitExit(patience)).as(jvm::errors).isZero();
      return jvm.remainingLines(patience);
    }
  }
}
