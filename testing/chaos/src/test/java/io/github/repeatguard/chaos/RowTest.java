package io.github.repeatguard.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowTest {
  private Ledger ledger;

  @BeforeEach
  void chargeTwoOrdersOnce(@TempDir Path folder) throws IOException {
    ledger = new Ledger(folder);
    ledger.charge(0, "a");
    ledger.charge(1, "b");
  }

  @Test
  void ordersChargedOnceHold() throws IOException {
    assertThat(judge(2, 9_000).markdown()).endsWith("| 0 | held |");
  }

  @Test
  void eachDoubleRunIsCountedUnderItsCause() throws IOException {
    ledger.unconfirmed("b");
    ledger.charge(0, "c");
    ledger.charge(0, "d");
    ledger.charge(1, "e");

    Row row = judge(2, 0);
    assertThat(row.doubleRuns())
        .containsOnly(
            entry("the store forgot a confirmed run", 2),
            entry("the store lost the key before the run was confirmed", 1));
    assertThat(row.markdown()).contains("FAILED");
  }

  @Test
  void anOrderThatNeverRanFails() throws IOException {
    assertThat(judge(3, 0).failures())
        .containsExactly("orders that count as done and never ran: 1");
  }

  @Test
  void aHangingCallerFails() throws IOException {
    assertThat(judge(2, 31_000).failures()).containsExactly("a caller hung");
  }

  private Row judge(int orders, long slowestCall) throws IOException {
    Traffic.Round round = new Traffic.Round(0, orders, new Tally(8, 0, slowestCall, slowestCall));
    return Row.of("store", new Fault("fault", () -> {}), round, ledger.charges());
  }
}
