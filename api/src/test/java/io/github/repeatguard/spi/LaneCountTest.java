package io.github.repeatguard.spi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LaneCountTest {
  private static final long NEAR = 30_000;
  private static final long FAR = 1_000_000;

  private static LaneCount settled(int max, long nanos, int callers) {
    LaneCount laneCount = new LaneCount(max, 2);
    for (int i = 0; i < 500; i++) {
      laneCount.record(nanos, callers);
    }
    return laneCount;
  }

  @Test
  void aFewCallersEachGetALane() {
    assertThat(settled(32, NEAR, 4).lanes()).isGreaterThanOrEqualTo(4);
    assertThat(settled(32, NEAR, 4).isCrowded()).isFalse();
  }

  @Test
  void moreOfThemDoOnlyIfTheStoreIsFarAway() {
    assertThat(settled(32, NEAR, 16).lanes()).isEqualTo(2);
    assertThat(settled(32, FAR, 16).lanes()).isGreaterThanOrEqualTo(16);
  }

  @Test
  void aCrowdSharesFewLanesHoweverSlowTheStore() {
    assertThat(settled(32, 100 * FAR, 10_000).lanes()).isEqualTo(2);
    assertThat(settled(32, FAR, 10_000).isCrowded()).isTrue();
  }

  @Test
  void theProvidersLimitAlwaysHolds() {
    assertThat(settled(1, FAR, 1).lanes()).isEqualTo(1);
    assertThat(settled(8, FAR, 1).lanes()).isEqualTo(8);
  }
}
