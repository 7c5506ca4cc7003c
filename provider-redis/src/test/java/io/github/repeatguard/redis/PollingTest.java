package io.github.repeatguard.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class PollingTest {
  private static final long POLL = Polling.LIMIT_NANOS / 10;
  private static final long NEAR = 3 * POLL;
  private static final long FAR = 100 * POLL;

  private long now;
  private final Polling polling = new Polling(() -> now);

  /** Reads a reply that takes so long, and returns for how long it was polled for. */
  private long pollingFor(long nanos) throws IOException {
    long start = now;
    return polling.read(
        () -> (now += POLL) - start >= nanos ? 1 : 0,
        () -> {
          long polled = now - start;
          now = Math.max(now, start + nanos);
          return polled;
        });
  }

  private void runWithNoPolling(long nanos) throws IOException {
    for (int i = 0; i < Polling.STREAK; i++) {
      assertThat(pollingFor(nanos)).isZero();
    }
  }

  @Test
  void aFarServerIsNeverPolledFor() throws IOException {
    runWithNoPolling(FAR);
    runWithNoPolling(FAR);
  }

  @Test
  void aNearServerIsPolledForUntilOneReplyIsLate() throws IOException {
    runWithNoPolling(NEAR);
    assertThat(pollingFor(NEAR)).isEqualTo(NEAR);
    assertThat(pollingFor(FAR)).isEqualTo(Polling.LIMIT_NANOS);
    runWithNoPolling(NEAR);
  }

  @Test
  void aSecondCallerEndsThePolling() throws IOException {
    runWithNoPolling(NEAR);
    assertThat(polling.read(() -> 1, () -> pollingFor(NEAR))).isZero();
    assertThat(pollingFor(NEAR)).isZero();
  }
}
