package io.github.repeatguard.tck;

import io.github.repeatguard.tck.Race.Move;
import io.github.repeatguard.tck.Race.State;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;

/**
 * Runs races on two threads, with the rival at a random point of the racer's call. That needs no
 * hook, and makes up in numbers for what it lacks in aim.
 */
final class TimedRaces {
  /** Enough beside {@link SteppedRaces}, which a store with no address for the proxy lacks. */
  private static final int FEW_ROUNDS = 12;

  private static final int MANY_ROUNDS = 400;
  private static final Duration TIME_FOR_MANY = Duration.ofSeconds(40);
  private static final Duration BRIEF = Duration.ofMillis(4);
  private static final long LEAD_STEP_NANOS = 200_000;

  private final Trial t;
  private final Random random = new Random(1);

  /** How long each race's racer has taken so far, in nanoseconds. */
  private final Map<Race, List<Long>> durations = new HashMap<>();

  /** The shortest TTL that leaves time for a call, going by the latest write. */
  private Duration ttl = BRIEF;

  /** How long before the end of a TTL a renewal sets off, so that about half come in time. */
  private long leadNanos;

  private TimedRaces(Trial t) {
    this.t = t;
  }

  static void run(Trial t, List<Race> races) throws Exception {
    TimedRaces timed = new TimedRaces(t);
    int rounds = t.subject().storeAddress().isPresent() ? FEW_ROUNDS : MANY_ROUNDS;
    long end = Time.after(TIME_FOR_MANY);
    Queue<Call> writes = new ArrayDeque<>();
    for (int round = 0; round < rounds && Time.now() < end; round++) {
      long roundBegan = Time.now();
      writes.addAll(timed.round(races, t.either(round)));
      while (!writes.isEmpty() && writes.element().end() < roundBegan - Race.SETTLING.toNanos()) {
        Race.judge(t, writes.remove().request().key());
      }
    }
    Race.judge(t, writes);
  }

  private List<Call> round(List<Race> races, Client writer) throws Exception {
    Map<Race, Call> writes = new HashMap<>();
    for (Race race : races) {
      if (race.state() == State.EXPIRED) {
        writes.put(race, race.prepare(writer, BRIEF));
      }
    }
    if (!writes.isEmpty()) {
      Race.awaitExpiry(t, writer.hold(t.key(), BRIEF));
    }
    for (Race race : races) {
      Call write = writes.computeIfAbsent(race, absent -> race.prepare(writer, ttl));
      if (race.state() == State.EXPIRING) {
        raceAtExpiry(race, write);
      } else {
        race(race, write, Time.now());
      }
    }
    return List.copyOf(writes.values());
  }

  private void raceAtExpiry(Race race, Call write) throws Exception {
    long expiry = write.end() + write.request().ttl().toNanos();
    Call call = race(race, write, expiry - leadNanos - partOfACall(race) / 2);
    // Other rivals end the entry themselves, so a refusal says nothing about the time.
    if (race.rival() == Move.READ || race.rival() == Move.RENEW) {
      leadNanos += call.won() ? -LEAD_STEP_NANOS : LEAD_STEP_NANOS;
      leadNanos = Math.min(leadNanos, ttl.toNanos());
    }
    ttl = BRIEF.plusNanos(Math.min(write.nanos(), 20_000_000));
  }

  /** The racer wakes the rival, since two timers fire too far apart on a busy machine. */
  private Call race(Race race, Call write, long moment) throws Exception {
    long delay = partOfACall(race);
    CountDownLatch ready = new CountDownLatch(1);
    CompletableFuture<Long> setOff = new CompletableFuture<>();
    Future<Call> rival =
        t.start(
            () -> {
              ready.countDown();
              Time.sleepUntil(setOff.get() + delay);
              return race.rival().make(t.b, write);
            });
    ready.await();
    Time.sleepUntil(moment);
    setOff.complete(Time.now());
    Call call = race.racer().make(t.a, write);
    Trial.result(rival);
    durations.computeIfAbsent(race, first -> new ArrayList<>()).add(call.nanos());
    return call;
  }

  private long partOfACall(Race race) {
    List<Long> earlier = durations.getOrDefault(race, List.of(0L));
    return (long) (random.nextDouble() * earlier.get(random.nextInt(earlier.size())));
  }
}
