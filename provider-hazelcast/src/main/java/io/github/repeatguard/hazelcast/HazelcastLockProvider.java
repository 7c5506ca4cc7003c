package io.github.repeatguard.hazelcast;

import com.hazelcast.client.impl.clientside.HazelcastClientProxy;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.impl.HazelcastInstanceImpl;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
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

  private final HazelcastInstance hazelcast;
  private final String map;
  private final boolean owned;
  private final Wire wire;
  private final Records records;
  private final MapSetUp setUp;
  private final Sweeper sweeper = new Sweeper();

  HazelcastLockProvider(
      String store,
      HazelcastInstance hazelcast,
      String map,
      boolean acceptUnsafeMap,
      boolean owned) {
    super(store, LIMITS);
    this.hazelcast = hazelcast;
    this.map = map;
    this.owned = owned;
    this.wire = wireOf(hazelcast, map);
    String refusal = acceptUnsafeMap ? null : wire.localSettings().refusal(map).orElse(null);
    if (refusal != null) {
      throw new IllegalStateException(refusal);
    }
    this.records = new Records(wire.serialization());
    this.setUp = new MapSetUp(hazelcast, map, wire, acceptUnsafeMap);
    setUp.begin(deadline());
    sweepEvery(Sweeper.PAUSE, this::sweep);
    if (owned) {
      sweepEvery(Duration.ofMillis(200), () -> OwnedClient.endWithApplication(hazelcast));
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
        "Hazelcast map '" + map + "'", hazelcast, map, acceptUnsafeMap, /* owned= */ false);
  }

  @Override
  protected void run(List<Step<Data>> steps, long deadline) throws Exception {
    setUp.await(deadline);
    long now = System.nanoTime();
    long replyBy = now + Math.min(deadline - now, Wire.REPLY_NANOS);
    List<Report> reports = steps.stream().map(this::start).toList();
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
    return setUp.await(deadline).millis(deadline);
  }

  @Override
  protected String whyStalled() {
    return "Check the cluster's name, and that its members are up and can be reached.";
  }

  @Override
  protected void closeClient() {
    if (owned) {
      hazelcast.getLifecycleService().terminate();
    }
    setUp.close();
  }

  /** Waits for a step's reply, and reports it to the step. */
  private interface Report {
    void await(long deadline) throws ExecutionException, InterruptedException, TimeoutException;
  }

  private Report start(Step<Data> step) {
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
      long now = setUp.renew(deadline()).millis(deadline());
      sweeper.sweep(hazelcast.getMap(map), now);
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    } catch (Exception e) {
      throw new StoreException(e.toString(), e);
    }
  }

  static Wire wireOf(HazelcastInstance hazelcast, String map) {
    if (hazelcast instanceof HazelcastClientProxy client) {
      return new ClientWire(client, map);
    } else if (hazelcast instanceof HazelcastInstanceProxy member) {
      return new MemberWire(member.getOriginal(), map);
    } else if (hazelcast instanceof HazelcastInstanceImpl member) {
      return new MemberWire(member, map);
    }
    throw new IllegalArgumentException(
        "Pass the instance that Hazelcast or HazelcastClient created, not a wrapper such as "
            + hazelcast.getClass().getName());
  }
}
