package io.github.repeatguard.hazelcast;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.client.HazelcastClientOfflineException;
import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.thread.Daemons;
import io.github.repeatguard.spi.StoreException;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * What must happen before the first command: the map's settings are checked, and its index, its
 * schema and the clock are set up. Hazelcast does those with no time-out, so they run on a thread
 * of their own, for which callers wait until their deadline.
 */
final class MapSetUp {
  private static final long OFFLINE_PAUSE_MILLIS = 20;

  final HazelcastInstance hazelcast;
  final Wire wire;
  final Records records;
  private final String map;
  private final boolean acceptUnsafeMap;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Daemons.named("hazelcast-set-up"));

  private volatile @Nullable ClusterClock ready;

  /** Guarded by this. */
  private @Nullable Future<ClusterClock> attempt;

  /** Only {@link #thread} touches it. */
  private @Nullable ClusterClock clock;

  /** Throws {@link IllegalStateException} if the instance's own settings for the map are unsafe. */
  MapSetUp(HazelcastInstance hazelcast, String map, boolean acceptUnsafeMap) {
    this.hazelcast = hazelcast;
    this.map = map;
    this.acceptUnsafeMap = acceptUnsafeMap;
    wire = Wire.of(hazelcast, map);
    records = new Records(wire.serialization());
    String refusal = acceptUnsafeMap ? null : wire.localSettings().refusal(map).orElse(null);
    if (refusal != null) {
      throw new IllegalStateException(refusal);
    }
  }

  /** Starts the set-up. If that fails, the first caller tries again and learns why. */
  void begin(long deadline) {
    Future<?> unused = attempt(deadline);
  }

  /** Returns at once if the map is set up. */
  ClusterClock await(long deadline) throws Exception {
    ClusterClock made = ready;
    return made != null ? made : recheck(deadline);
  }

  /** Checks the settings again, since a cluster that has restarted may have other settings. */
  ClusterClock recheck(long deadline) throws Exception {
    while (true) {
      try {
        return attempt(deadline).get(deadline - System.nanoTime(), NANOSECONDS);
      } catch (ExecutionException e) {
        if (e.getCause() instanceof StoreException refusal) {
          throw refusal;
        }
        if (!(e.getCause() instanceof HazelcastClientOfflineException)) {
          throw e;
        }
        if (System.nanoTime() - deadline >= 0) {
          throw new TimeoutException("not connected");
        }
        Thread.sleep(OFFLINE_PAUSE_MILLIS);
      }
    }
  }

  void close() {
    // The result is ignored: it fails only if the instance has shut down, and its listener with it.
    Future<?> unused = thread.submit(this::closeClock);
    thread.shutdown();
    try {
      thread.awaitTermination(1, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      thread.shutdownNow();
    }
  }

  private synchronized Future<ClusterClock> attempt(long deadline) {
    if (attempt == null || attempt.isDone()) {
      attempt = thread.submit(() -> run(deadline));
    }
    return attempt;
  }

  private ClusterClock run(long deadline) throws Exception {
    if (clock == null) {
      clock = new ClusterClock(hazelcast);
    }
    if (!acceptUnsafeMap) {
      checkSettings(deadline);
    }
    if (ready == null) {
      records.publishSchema();
      Records.index(hazelcast.getMap(map));
      clock.probe(deadline); // The first caller may be a listener that holds up its own echo.
      ready = clock;
      warnOfLoneMember();
    }
    return clock;
  }

  /** It is not refused: every cluster starts with one member, and one of two must serve alone. */
  private void warnOfLoneMember() {
    Set<Member> members = hazelcast.getCluster().getMembers();
    if (members.stream().filter(member -> !member.isLiteMember()).count() == 1) {
      Log.warn(
          "The Hazelcast cluster has one member. Until a second joins, the map '"
              + map
              + "' has no backup, and repeats can run after that member ends.");
    }
  }

  private void checkSettings(long deadline) throws Exception {
    try {
      for (MapSettings settings : wire.remoteSettings(deadline)) {
        settings.refusal(map).ifPresent(this::refuse);
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof SecurityException) {
        refuse(
            ("The members do not let this client read the settings of the map '%s'. Add its address"
                    + " to the trusted-interfaces of management-center, or check them yourself and"
                    + " %s.")
                .formatted(map, MapSettings.HOW_TO_ACCEPT));
      }
      throw e;
    }
  }

  private void refuse(String reason) {
    ready = null;
    throw new StoreException(reason);
  }

  private void closeClock() {
    if (clock != null) {
      clock.close();
    }
  }
}
