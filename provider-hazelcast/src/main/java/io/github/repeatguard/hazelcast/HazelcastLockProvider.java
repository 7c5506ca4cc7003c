package io.github.repeatguard.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.serialization.Data;
import io.github.repeatguard.hazelcast.Wire.Reply;
import io.github.repeatguard.spi.Step;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.VersionedLockProvider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps entries in a Hazelcast map, through a client or an embedded member. The members need none
 * of RepeatGuard's classes. The operations of concurrent callers are pipelined.
 */
public final class HazelcastLockProvider extends VersionedLockProvider<Data> {
  static final String DEFAULT_MAP = "repeatguard";

  private static final Limits LIMITS = new Limits(16, 256, true);

  /** How long a batch waits for a reply. One from a silent member is then left behind. */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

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
  public Map<String, String> safetyChecks() {
    return Map.of("mapSettings", acceptUnsafeMap ? "not checked" : "checked");
  }

  @Override
  protected void run(List<Step<Data>> steps, long deadline) throws Exception {
    MapSetUp setUp = setUp();
    setUp.await(deadline);
    long now = System.nanoTime();
    long replyBy = now + Math.min(deadline - now, Wire.REPLY_NANOS);
    List<Sent<?>> sent = new ArrayList<>(steps.size());
    steps.forEach(step -> sent.add(start(step, setUp.wire, setUp.records)));
    long patientUntil = System.nanoTime() + PATIENCE_NANOS;
    // The last reply tends to come last, so waiting for it first parks this thread least often.
    for (int i = sent.size() - 1; i >= 0; i--) {
      Sent<?> each = sent.get(i);
      if (each.reply().comesBy(patientUntil)) {
        report(each, replyBy);
      } else {
        each.step().reportLater(each.reply().whenDoneOrPast(replyBy), () -> report(each, replyBy));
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

  /** A step on its way, and how to report its reply to it. */
  private record Sent<T extends @Nullable Object>(
      Step<Data> step, Reply<T> reply, Consumer<T> report) {}

  private static Sent<?> start(Step<Data> step, Wire wire, Records records) {
    Data key = records.key(step.key());
    return switch (step.kind()) {
      case READ ->
          new Sent<@Nullable Data>(
              step, wire.get(key), current -> step.found(records.decode(current)));
      case INSERT -> {
        Data next = records.encode(step.entry(), step.expiresAt());
        yield new Sent<@Nullable Data>(
            step,
            wire.putIfAbsent(key, next),
            before -> {
              if (before == null) {
                step.wrote(next);
              } else {
                step.found(records.decode(before));
              }
            });
      }
      case UPDATE -> {
        Data next = records.encode(step.entry(), step.expiresAt());
        yield ifApplied(step, wire.replace(key, step.expected(), next), () -> step.wrote(next));
      }
      case DELETE -> ifApplied(step, wire.remove(key, step.expected()), step::deleted);
    };
  }

  private static Sent<Boolean> ifApplied(Step<Data> step, Reply<Boolean> reply, Runnable report) {
    return new Sent<>(
        step,
        reply,
        applied -> {
          if (applied) {
            report.run();
          }
        });
  }

  private <T extends @Nullable Object> void report(Sent<T> sent, long deadline) {
    try {
      sent.report().accept(sent.reply().await(deadline));
    } catch (ExecutionException | StoreException e) {
      sent.step().fail(e);
    } catch (TimeoutException e) {
      sent.step().fail(new StoreException("no answer in time. " + whyStalled(), e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      sent.step().fail(e);
    }
  }

  private void sweep() {
    try {
      MapSetUp setUp = setUp();
      long now = setUp.recheck(deadline()).millis(deadline());
      sweeper.sweep(setUp.hazelcast.getMap(map), now);
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    } catch (Exception e) {
      throw new StoreException(e.toString(), e);
    }
  }
}
