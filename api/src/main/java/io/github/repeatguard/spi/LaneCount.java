package io.github.repeatguard.spi;

/**
 * Decides how many batches may be on their way at once. Few lanes make large batches, which save
 * processor time on both sides. Many lanes save waiting, which pays only while the store is far
 * away and callers are few.
 */
final class LaneCount {
  /** About what one more call costs in processor time when it is sent alone. */
  private static final long NANOS_PER_LANE = 25_000;

  /** For so few callers, handing over to a sender costs more than batching saves. */
  private static final int ALWAYS_APART = 6;

  private static final int CROWD = 16 * Runtime.getRuntime().availableProcessors();

  private final int max;
  private final int fewest;

  // Estimates, so an update that is lost in a race does no harm.
  private volatile long fastestNanos = NANOS_PER_LANE;
  private volatile double callers = 1;
  private volatile int lanes;

  LaneCount(int max, int fewest) {
    this.max = max;
    this.fewest = fewest;
    this.lanes = Math.min(max, fewest);
  }

  int lanes() {
    return lanes;
  }

  /** Returns whether callers far outnumber the processors. */
  boolean isCrowded() {
    return callers > CROWD;
  }

  /** Takes in the time of one batch, and about how many commands were under way or waiting. */
  void record(long nanos, int commands) {
    long before = fastestNanos;
    long fastest = Math.min(nanos, before + before / 32 + 1);
    double lately = callers * 0.9 + commands * 0.1;
    // Up to `apart` callers, each gets a lane of its own. With twice as many there are half the
    // lanes, so that batches grow.
    double apart = Math.min(max, Math.max(ALWAYS_APART, (double) fastest / NANOS_PER_LANE));
    fastestNanos = fastest;
    callers = lately;
    lanes = (int) Math.min(max, Math.max(fewest, Math.round(apart * Math.min(1, apart / lately))));
  }
}
