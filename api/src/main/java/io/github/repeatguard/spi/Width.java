package io.github.repeatguard.spi;

/**
 * Decides how many batches may be on their way at once. Few lanes make large batches, which save
 * processor time on both sides. Many lanes save waiting, which pays only while the store is far
 * away and the batches are small.
 */
final class Width {
  private static final long NANOS_PER_LANE = 60_000;

  private final int max;

  // Estimates, so an update that is lost in a race does no harm.
  private volatile long fastestNanos = Long.MAX_VALUE / 2;
  private volatile int lanes;

  Width(int max) {
    this.max = max;
    this.lanes = Math.min(max, 2);
  }

  int lanes() {
    return lanes;
  }

  void record(int commands, long nanos) {
    long before = fastestNanos;
    long fastest = Math.min(nanos / commands, before + before / 64);
    fastestNanos = fastest;
    lanes = (int) Math.min(max, Math.max(2, fastest / NANOS_PER_LANE));
  }
}
