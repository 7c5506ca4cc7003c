package io.github.repeatguard.hazelcast;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.map.IMap;
import io.github.repeatguard.spi.SweepPace;
import java.time.Duration;

/** Removes expired records, the oldest first. One thread at a time may use an instance. */
final class Sweeper {
  static final Duration PAUSE = Duration.ofSeconds(10);

  /** Locked by the client whose turn it is to sweep. No entry can have this key. */
  static final String TURN = "turn to sweep";

  /** A removal holds up its partitions, so each takes only what expired in so short a span. */
  private static final long STEP_MILLIS = 250;

  /**
   * A step takes two round trips, so with this span a sweep gains on a member that is slow to
   * reach.
   */
  private static final int ROUND_TRIPS_IN_A_SPAN = 16;

  /** What is older goes in the first step. */
  private static final long OLDEST_MILLIS = 40_000;

  /** Only says where to start: each step also removes all that is older. */
  private long sweptUpTo;

  void sweep(IMap<String, Object> map, long now) throws InterruptedException {
    if (!holdTurn(map)) {
      return;
    }
    Records.index(map); // A cluster that has restarted has lost it.
    SweepPace pace = new SweepPace();
    sweptUpTo = Math.max(sweptUpTo, now - OLDEST_MILLIS);
    long span = STEP_MILLIS;
    while (true) {
      sweptUpTo = Math.min(sweptUpTo + span, now);
      long start = System.nanoTime();
      Records.removeExpired(map, sweptUpTo);
      long removing = System.nanoTime() - start;
      pace.pause(Duration.ofMillis(now - sweptUpTo));
      start = System.nanoTime();
      if (sweptUpTo == now || !holdTurn(map)) {
        return;
      }
      span = spanMillis(removing, System.nanoTime() - start);
    }
  }

  /** Goes by the quicker call, since a removal that is slow for its many records must not grow. */
  static long spanMillis(long removingNanos, long lockingNanos) {
    long roundTrip = NANOSECONDS.toMillis(Math.min(removingNanos, lockingNanos));
    return Math.max(STEP_MILLIS, ROUND_TRIPS_IN_A_SPAN * roundTrip);
  }

  /** It is never unlocked: the lease keeps the other clients from repeating this pass. */
  private static boolean holdTurn(IMap<String, Object> map) throws InterruptedException {
    return map.tryLock(TURN, 0, SECONDS, PAUSE.toSeconds() - 1, SECONDS);
  }
}
