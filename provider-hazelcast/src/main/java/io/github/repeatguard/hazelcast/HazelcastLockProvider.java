package io.github.repeatguard.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.serialization.Data;
import io.github.repeatguard.hazelcast.Wire.Reply;
import io.github.repeatguard.spi.Step;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.VersionedLockProvider;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps entries in a Hazelcast map, through a client or an embedded member. The members need none
 * of RepeatGuard's classes. The operations of concurrent callers are pipelined.
 */
public final class HazelcastLockProvider extends VersionedLockProvider<Data> {
  static final String DEFAULT_MAP = "repeatguard";

  private static final Limits LIMITS = new Limits(16, 256, true);

  private final String map;
  private final boolean acceptUnsafeMap;
  private final @Nullable OwnedClient owned;
  private final Sweeper sweeper = new Sweeper();

  /** Replaced, under the lock of this, when an owned client has started again. */
  private volatile MapSetUp latest;

  HazelcastLockProvider(
      String store,
      HazelcastInstance hazelcast,
      String map,
      boolean acceptUnsafeMap,
      @Nullable OwnedClient owned) {
    super(store, LIMITS);
    this.map = map;
    this.acceptUnsafeMap = acceptUnsafeMap;
    this.owned = owned;
    latest = new MapSetUp(hazelcast, map, acceptUnsafeMap);
    latest.begin(deadline());
    sweepEvery(Sweeper.PAUSE, this::sweep);
    if (owned != null) {
      sweepEvery(Duration.ofMillis(200), owned::endWithApplication);
    }
  }

  /** Borrows a client or a member, and keeps entries in the map {@code repeatguard}. */
  public static HazelcastLockProvider of(HazelcastInstance hazelcast) {
    return of(hazelcast, DEFAULT_MAP);
  }

  /**
   * Borrows a client or a member, and keeps entries in a map that nothing else uses.
   *
   * @throws IllegalStateException if this instance's settings for the map can lose a live entry or
   *     show a stale one. Through a client, the members' settings fail the first call instead.
   */
  public static HazelcastLockProvider of(HazelcastInstance hazelcast, String map) {
    return borrow(hazelcast, map, /* acceptUnsafeMap= */ false);
  }

  /**
   * Like {@link #of(HazelcastInstance, String)}, but leaves the map's settings unchecked. Where
   * they drop a live entry, a request can run twice.
   */
  public static HazelcastLockProvider acceptingUnsafeMap(HazelcastInstance hazelcast, String map) {
    return borrow(hazelcast, map, /* acceptUnsafeMap= */ true);
  }

  private static HazelcastLockProvider borrow(
      HazelcastInstance hazelcast, String map, boolean acceptUnsafeMap) {
    if (map.isBlank()) {
      throw new IllegalArgumentException("The name of the map must not be blank.");
    }
    return new HazelcastLockProvider(
        "Hazelcast map '" + map + "'", hazelcast, map, acceptUnsafeMap, /* owned= */ null);
  }

  @Override
  protected void run(List<Step<Data>> steps, long deadline) throws Exception {
    MapSetUp setUp = setUp();
    setUp.await(deadline);
    long now = System.nanoTime();
    long replyBy = now + Math.min(deadline - now, Wire.REPLY_NANOS);
    List<Report> reports =
        steps.stream().map(step -> start(step, setUp.wire, setUp.records)).toList();
    // The last reply tends to come last, so waiting for it first parks this thread least often.
    for (int i = steps.size() - 1; i >= 0; i--) {
      try {
        reports.get(i).await(replyBy);
      } catch (ExecutionException | StoreException e) {
        steps.get(i).fail(e);
      } catch (TimeoutException e) {
        steps.get(i).fail(new StoreException("no answer in time. " + whyStalled(), e));
      }
    }
  }

  @Override
  protected long serverMillis(long deadline) throws Exception {
    return setUp().await(deadline).millis(deadline);
  }

  @Override
  protected String whyStalled() {
    return "Check the cluster's name, and that its members are up and can be reached.";
  }

  @Override
  protected void closeClient() {
    if (owned != null) {
      owned.close();
    }
    latest.close();
  }

  private MapSetUp setUp() {
    MapSetUp known = latest;
    return owned == null || owned.get() == known.hazelcast ? known : setUpAgain(owned);
  }

  private synchronized MapSetUp setUpAgain(OwnedClient client) {
    HazelcastInstance hazelcast = client.get();
    MapSetUp known = latest;
    if (hazelcast != known.hazelcast) {
      known.close();
      known = new MapSetUp(hazelcast, map, acceptUnsafeMap);
      latest = known;
    }
    return known;
  }

  /** Waits for a step's reply, and reports it to the step. */
  private interface Report {
    void await(long deadline) throws ExecutionException, InterruptedException, TimeoutException;
  }

  private static Report start(Step<Data> step, Wire wire, Records records) {
    Data key = records.key(step.key());
    return switch (step.kind()) {
      case READ -> {
        Reply<@Nullable Data> current = wire.get(key);
        yield deadline -> step.found(records.decode(current.await(deadline)));
      }
      case INSERT -> {
        Data next = records.encode(step.entry(), step.expiresAt());
        Reply<@Nullable Data> before = wire.putIfAbsent(key, next);
        yield deadline -> {
          Data current = before.await(deadline);
          if (current == null) {
            step.wrote(next);
          } else {
            step.found(records.decode(current));
          }
        };
      }
      case UPDATE -> {
        Data next = records.encode(step.entry(), step.expiresAt());
        yield ifApplied(wire.replace(key, step.expected(), next), () -> step.wrote(next));
      }
      case DELETE -> ifApplied(wire.remove(key, step.expected()), step::deleted);
    };
  }

  private static Report ifApplied(Reply<Boolean> applied, Runnable report) {
    return deadline -> {
      if (applied.await(deadline)) {
        report.run();
      }
    };
  }

  private void sweep() {
    try {
      MapSetUp setUp = setUp();
      long now = setUp.renew(deadline()).millis(deadline());
      sweeper.sweep(setUp.hazelcast.getMap(map), now);
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    } catch (Exception e) {
      throw new StoreException(e.toString(), e);
    }
  }
}
