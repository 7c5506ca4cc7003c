package io.github.repeatguard.spi;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SweepPaceTest {
  private static final long STEP = MILLISECONDS.toNanos(10);

  /** Returns how overdue the last entries are, if the first were 15 s overdue at the start. */
  private static long overdueAfter(int secondsOfWork) {
    long overdue = SECONDS.toNanos(15);
    for (long done = 0; done < SECONDS.toNanos(secondsOfWork); done += STEP) {
      overdue += STEP + SweepPace.pauseNanos(STEP, overdue + STEP);
    }
    return overdue;
  }

  @Test
  void aShortSweepLeavesThreeQuartersOfItsTimeToCallers() {
    assertThat(overdueAfter(1)).isGreaterThan(SECONDS.toNanos(15 + 4));
  }

  @Test
  void aLongOneStillEndsWithinTheMinute() {
    assertThat(overdueAfter(38)).isLessThan(SECONDS.toNanos(60));
    assertThat(SweepPace.pauseNanos(STEP, SECONDS.toNanos(25))).isZero();
    assertThat(SweepPace.pauseNanos(STEP, SECONDS.toNanos(4000))).isZero();
  }

  @Test
  void aStepThatStalledCausesNoLongPause() {
    assertThat(SweepPace.pauseNanos(SECONDS.toNanos(5), 0)).isEqualTo(SECONDS.toNanos(1));
  }
}
