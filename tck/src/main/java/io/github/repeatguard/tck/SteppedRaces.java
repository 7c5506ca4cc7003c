package io.github.repeatguard.tck;

import io.github.repeatguard.tck.Race.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * Runs races behind the fault proxy. It holds back the racer's first request while the rival makes
 * its move, then on a new key the second request, and so on. That hits every gap between two round
 * trips, however short it is and however busy the machine.
 */
final class SteppedRaces {
  private static final int MOST_PASSES = 4;
  private static final Duration TIME_FOR_PASSES = Duration.ofSeconds(8);
  private static final int MOST_REQUESTS = 25;
  private static final Duration SHORTEST_TTL = Duration.ofMillis(30);
  private static final Duration LONGEST_TTL = Duration.ofSeconds(4);

  /** The rival may be waiting for a lock that the racer holds. */
  private static final Duration RIVALS_TURN = Duration.ofMillis(250);

  private final Trial t;
  private final Detour detour;
  private final List<Call> writes = new ArrayList<>();

  private SteppedRaces(Trial t, Detour detour) {
    this.t = t;
    this.detour = detour;
  }

  /** It makes several passes, since a heartbeat or a sweep can upset the count of requests. */
  static void run(Trial t, List<Race> races) throws Exception {
    if (t.subject().storeAddress().isEmpty()) {
      throw NotChecked.excused("it needs the hook storeAddress(), so more races ran at random");
    }
    SteppedRaces steps = new SteppedRaces(t, Detour.open(t));
    long end = Time.after(TIME_FOR_PASSES);
    for (int pass = 0; pass < MOST_PASSES && Time.now() < end; pass++) {
      // A provider may take a short cut for an entry that it wrote itself.
      steps.pass(races, pass % 2 == 0 ? t.a : steps.detour.client());
    }
    Race.judge(t, steps.writes);
  }

  private void pass(List<Race> races, Client writer) throws Exception {
    int neverHeld = 0;
    for (Race race : races) {
      int request = 1;
      while (request <= MOST_REQUESTS && holdsBack(request, race, writer)) {
        request++;
      }
      neverHeld += request == 1 ? 1 : 0;
    }
    if (neverHeld > races.size() / 2) {
      throw Detour.bypassed();
    }
  }

  /** Runs one race, and returns whether the racer sent that many requests. */
  private boolean holdsBack(int request, Race race, Client writer) throws Exception {
    for (Duration ttl = SHORTEST_TTL; ttl.compareTo(LONGEST_TTL) < 0; ttl = ttl.multipliedBy(2)) {
      Call write = race.prepare(writer, ttl);
      writes.add(write);
      if (race.state() == State.EXPIRED) {
        Race.awaitExpiry(t, race.prepare(writer, ttl));
      }
      Call twin = race.state() == State.EXPIRING ? race.prepare(writer, ttl) : null;

      CompletableFuture<Boolean> held = detour.proxy().silenceAtRequest(request);
      Future<Call> racer = t.start(() -> race(race, write, held));
      boolean wasHeld = held.get();
      boolean inTime = twin == null || Time.now() < Lifetime.of(t, write).liveUntil();
      if (wasHeld && inTime) {
        if (twin != null) {
          Race.awaitExpiry(t, twin);
        }
        Future<Call> rival = t.start(() -> race.rival().make(t.b, write));
        Trial.endsWithin(rival, RIVALS_TURN);
        detour.proxy().restore();
        Trial.result(rival);
      }
      detour.proxy().restore();
      Call call = Trial.result(racer);
      if (call.threw()) {
        if (!SlowCalls.isSlow(call)) {
          throw call.violation("although it was only delayed, and for less than a second");
        }
        detour.recover();
      }
      if (inTime) {
        return wasHeld;
      }
    }
    throw Inconclusive.missed("a call did not set off before its entry's TTL was over");
  }

  private Call race(Race race, Call write, CompletableFuture<Boolean> held) {
    try {
      return race.racer().make(detour.client().failing(), write);
    } finally {
      held.complete(false);
    }
  }
}
