package io.github.repeatguard.chaos;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.testsupport.LocalServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PaymentTrialTest {
  @Test
  void eachPaymentHasOneRowAfterOneFaultOfEachKind() throws Exception {
    try (LocalServer database = LocalServer.postgresql().start()) {
      Row row = PaymentTrial.run("PostgreSQL", database, 1);

      assertThat(row.failures()).isEmpty();
      assertThat(row.tally().requests()).isGreaterThanOrEqualTo(2000);
      assertThat(PaymentLedger.rows(database.url())).hasSize((int) row.tally().requests() / 4);
    }
  }

  @Test
  void aSecondRowFails() throws InterruptedException {
    Row row = judgeReceiptA(Map.of(0, List.of("a", "b")));

    assertThat(row.failures()).containsExactly("a payment has more than one row");
    assertThat(row.doubleRuns()).containsValue(1);
  }

  @Test
  void aReceiptThatNamesNoRowOfItsPaymentFails() throws InterruptedException {
    assertThat(judgeReceiptA(Map.of(0, List.of("b"), 1, List.of("a"))).failures())
        .containsExactly("receipts that name no row: 1");
    assertThat(judgeReceiptA(Map.of()).failures()).containsExactly("receipts that name no row: 1");
  }

  private static Row judgeReceiptA(Map<Integer, List<String>> rows) throws InterruptedException {
    Payers payers = new Payers();
    payers.allow(1);
    payers.answered(requireNonNull(payers.next(false)), Cashier.Reply.RECEIPT, "a");
    return PaymentTrial.judge("store", "fault", payers, rows);
  }
}
