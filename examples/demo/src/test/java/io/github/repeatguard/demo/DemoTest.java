package io.github.repeatguard.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Store;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DemoTest {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  @Test
  void chargesEachGuardedOrderOnceOnAGivenStoreAndProvider() {
    assertThat(run(0, Store.REDIS.url(), "--provider", "redisson"))
        .contains("with the redisson provider", "AlreadyDone  charges: 1")
        .containsPattern(" unguarded +200 +800 +800 +600")
        .containsPattern(" guarded +200 +800 +200 +0")
        .containsPattern("outside the store.*: (receipt-\\d+)(?s:.*)Replayed \\1  charges: 1");
  }

  @Test
  void aWorkerKilledJustAfterItsCommitLeavesOneChargeAndItsReceipt() {
    assertThat(run(0))
        .containsPattern("same transaction: (receipt-\\d+)(?s:.*)Replayed \\1  charges: 1");
  }

  @Test
  void failsOnAStoreThatTheWorkersDoNotShare() {
    assertThat(run(1, "jdbc:h2:mem:own;DB_CLOSE_DELAY=-1"))
        .containsPattern(" guarded +200 +800 +400 +200")
        .contains("FAILED");
  }

  @Test
  void namesAStoreThatIsDownAndHidesItsPassword() {
    String place = Loopback.HOST + ":" + Loopback.freePort();
    assertThat(run(1, "redis://:hunter2@" + place))
        .contains("The demo cannot go on", place)
        .doesNotContain("hunter2");
  }

  @Test
  void showsTheUsageAfterABadCommandLine() {
    assertThat(run(2, "--provider")).contains("--provider needs a name", "Usage:");
  }

  private static String run(int status, String... arguments) {
    try (ChildJvm demo = ChildJvm.start(Demo.class, arguments)) {
      String output = String.join("\n", demo.remainingLines(PATIENCE)) + demo.errors();
      assertThat(demo.awaitExit(PATIENCE)).as(output).isEqualTo(status);
      return output;
    }
  }
}
