package io.github.repeatguard.hazelcast;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.topic.ITopic;
import com.hazelcast.topic.Message;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The time of one member, to the millisecond: the publish time of a message that this client sends
 * to itself. A client's {@code getClusterTime()} is its own clock, and entries keep whole seconds.
 *
 * <p>The echo shares its thread with the application's listeners, and one of those may be the very
 * caller. So a late echo is not waited for, and serves a later call instead. Nor is a silent
 * member, which would hold up the keys of all the others: for a minute, its last answer tells the
 * time.
 */
final class ClusterClock {
  /**
   * Clients are spread over a fixed set of topics. On a single one each would hear all the others,
   * and a topic for each client would stay in the cluster after a crash.
   */
  private static final int TOPICS = 64;

  private static final long PATIENCE_MILLIS = 40;
  private static final long MAX_AGE_MILLIS = 60_000;

  /** A message, which the member stamps between its sending and its acknowledgement. */
  static final class Probe {
    final long sentWallMillis = System.currentTimeMillis();
    final long sentNanos = System.nanoTime();
    final CompletableFuture<Long> stamp = new CompletableFuture<>();
    volatile long roundTripMillis = MAX_AGE_MILLIS;

    long ageMillis() {
      return NANOSECONDS.toMillis(System.nanoTime() - sentNanos);
    }

    /**
     * Returns a time that the member's clock has surely shown since {@code nanos}, if any. It adds
     * this probe's age to its stamp, less the margin of error. That is early enough only once the
     * caller has waited out the margin, and only if this machine has not slept meanwhile.
     */
    OptionalLong timeSince(long nanos) {
      long waited = NANOSECONDS.toMillis(System.nanoTime() - nanos);
      long age = ageMillis();
      long drift = age / 1000 + 2;
      long margin = roundTripMillis + drift;
      boolean suspended = System.currentTimeMillis() - sentWallMillis - age > 20;
      return age <= MAX_AGE_MILLIS && !suspended && waited >= margin + drift
          ? OptionalLong.of(stamp.join() + age - margin)
          : OptionalLong.empty();
    }
  }

  private final Map<UUID, Probe> unheard = new ConcurrentHashMap<>();
  private final ITopic<UUID> topic;
  private final UUID listener;
  private volatile @Nullable Probe lastHeard;

  /** Blocks until the members know of it. */
  ClusterClock(HazelcastInstance hazelcast) {
    // What follows the @ picks the partition, so one member stamps the messages of all the topics.
    int number = ThreadLocalRandom.current().nextInt(TOPICS);
    topic = hazelcast.getTopic("repeatguard-clock-" + number + "@repeatguard");
    listener = topic.addMessageListener(this::hear);
  }

  /** Returns a time that the member's clock showed during this call. */
  long millis(long deadline) throws ExecutionException, InterruptedException, TimeoutException {
    long start = System.nanoTime();
    while (true) {
      Probe known = lastHeard;
      long patience = known == null ? MAX_AGE_MILLIS : PATIENCE_MILLIS + 4 * known.roundTripMillis;
      long now = System.nanoTime();
      try {
        Probe probe = probe(now + Math.min(deadline - now, MILLISECONDS.toNanos(patience)));
        return probe.stamp.get(PATIENCE_MILLIS, MILLISECONDS);
      } catch (TimeoutException late) {
        Probe earlier = lastHeard;
        OptionalLong time = earlier == null ? OptionalLong.empty() : earlier.timeSince(start);
        if (time.isPresent()) {
          return time.orElseThrow();
        }
        if (System.nanoTime() - deadline >= 0) {
          throw late;
        }
      }
    }
  }

  /** Sends a message, and waits for its acknowledgement but not for its echo. */
  Probe probe(long deadline) throws ExecutionException, InterruptedException, TimeoutException {
    // An echo is lost if it falls into a reconnection.
    unheard.values().removeIf(old -> old.ageMillis() > MAX_AGE_MILLIS);
    UUID id = UUID.randomUUID();
    Probe probe = new Probe();
    unheard.put(id, probe);
    CompletableFuture<Void> measured = new CompletableFuture<>();
    var unused =
        topic
            .publishAsync(id)
            .whenCompleteAsync(
                (nothing, failure) -> {
                  if (failure == null) {
                    probe.roundTripMillis = probe.ageMillis() + 1;
                    measured.complete(null);
                  } else {
                    measured.completeExceptionally(failure);
                  }
                },
                Runnable::run);
    measured.get(deadline - System.nanoTime(), NANOSECONDS);
    return probe;
  }

  /** Blocks until the members have forgotten it. */
  void close() {
    topic.removeMessageListener(listener);
  }

  private void hear(Message<UUID> message) {
    Probe probe = unheard.remove(message.getMessageObject());
    if (probe != null) {
      probe.stamp.complete(message.getPublishTime());
      lastHeard = probe;
    }
  }
}
