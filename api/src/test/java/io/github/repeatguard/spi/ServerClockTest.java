package io.github.repeatguard.spi;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.spi.ServerClock.Reading;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ServerClockTest {
  private static final long MILLI = 1_000_000;
  private static final long SERVER_AHEAD_NANOS = 3_600_000 * MILLI + 123_456;

  private long nanos;
  private long suspendedNanos;
  private long nanosThere;
  private long nanosBack;
  private int questions;
  private final ServerClock clock =
      new ServerClock(() -> nanos, () -> (nanos + suspendedNanos) / MILLI);

  @Test
  void theBoundsAlwaysHoldAMomentOfTheCallAndStayWithinTheContractsSlack() throws Exception {
    Random random = new Random(1);
    for (int i = 0; i < 100_000; i++) {
      nanos += random.nextLong(300 * MILLI);
      nanosThere = random.nextLong(120 * MILLI);
      nanosBack = random.nextLong(120 * MILLI);
      long before = serverMillis();
      Reading reading = clock.estimate(this::ask);
      assertThat(reading.latest()).isBetween(before, serverMillis() + 160);
      assertThat(reading.earliest()).isLessThanOrEqualTo(serverMillis());
    }
  }

  @Test
  void theServerIsAskedOnceASecond() throws Exception {
    for (; nanos < 2_500 * MILLI; nanos += MILLI) {
      clock.estimate(this::ask);
    }
    assertThat(questions).isEqualTo(3);
  }

  @Test
  void aSampleFromBeforeTheMachineWasSuspendedIsNotUsed() throws Exception {
    clock.estimate(this::ask);
    suspendedNanos = 60_000 * MILLI;
    assertThat(clock.estimate(this::ask).latest()).isGreaterThanOrEqualTo(serverMillis());
  }

  private long ask() {
    questions++;
    nanos += nanosThere;
    long answer = serverMillis();
    nanos += nanosBack;
    return answer;
  }

  /** Runs 0.05% fast, as when NTP slews it. */
  private long serverMillis() {
    return (nanos + nanos / 2000 + suspendedNanos + SERVER_AHEAD_NANOS) / MILLI;
  }
}
