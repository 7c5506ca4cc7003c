package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Client.LONG;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Future;

/**
 * Rule 3.7 for the purge. Nobody knows when a provider sweeps, so dead keys are taken over in a
 * steady stream. One more client sweeps over a slow link, where many takeovers fit between its read
 * and its delete. Without such a link the stream is dense enough for a gap of 0.2 ms.
 */
final class PurgeRace {
  private static final Duration FAR_AWAY = Duration.ofMillis(400);
  private static final Duration SPARSE = Duration.ofMillis(20);
  private static final Duration DENSE = Duration.ofNanos(100_000);
  private static final Duration BRIEF = Duration.ofMillis(10);
  private static final int MOST_WINNERS = 3000;

  /** A key whose entry has expired or was released, and when to take it over. */
  private record Dead(String key, long due) {}

  private final Trial t;
  private final Queue<Dead> dead = new PriorityQueue<>(Comparator.comparingLong(Dead::due));
  private final Queue<Call> winners = new ArrayDeque<>();
  private int written;

  private PurgeRace(Trial t) {
    this.t = t;
  }

  static void run(Trial t) throws Exception {
    new PurgeRace(t).run();
  }

  private void run() throws Exception {
    String untouched = t.key() + ":";
    t.a.hold(untouched + "expired", BRIEF);
    // A purge may go by an index that still has the expiry from before the renewal.
    Call write = t.a.hold(t.key(), Duration.ofSeconds(2));
    List<Call> renewed = List.of(Race.Move.RENEW.make(t.a, write));

    // The stream comes first, since a client may sweep as soon as it is created.
    stream(Time.after(Duration.ofMillis(500)), SPARSE);
    Future<Optional<Detour>> opening = t.start(this::farClient);
    while (!opening.isDone()) {
      stream(Time.after(FAR_AWAY), SPARSE);
    }
    Optional<Detour> far = Trial.result(opening);
    far.ifPresent(this::keepCalling);

    Duration pause = far.isPresent() ? SPARSE : DENSE;
    Duration purgeTime = t.subject().purgeTime();
    long surelySwept = Time.after(purgeTime);
    stream(Time.after(purgeTime.multipliedBy(3).dividedBy(8)), pause);
    Time.sleepUntil(Time.after(BRIEF.multipliedBy(2)));
    takeOver(Long.MAX_VALUE);
    if (far.isEmpty() || !isPurged(untouched)) {
      stream(surelySwept, pause);
    }
    far.ifPresent(detour -> detour.proxy().delay(Duration.ZERO));
    winners.addAll(renewed);
    Race.judge(t, winners);
  }

  /** Returns nothing if there is no proxy, or the client goes around it. */
  private Optional<Detour> farClient() throws Exception {
    try {
      // Connecting takes many round trips, which must fit in the client's time-out.
      Detour detour = Detour.open(t, FAR_AWAY.dividedBy(3));
      detour.proxy().delay(FAR_AWAY);
      boolean delayed = detour.client().failing().read(t.key()).nanos() > FAR_AWAY.toNanos() / 2;
      return delayed ? Optional.of(detour) : Optional.empty();
    } catch (NotChecked noProxy) {
      return Optional.empty();
    }
  }

  /** A provider with no thread of its own purges in the course of a call. */
  private void keepCalling(Detour far) {
    Client client = far.client().failing();
    var unused =
        t.start(
            () -> {
              while (true) {
                Call write = client.acquire(t.key(), Trial.entry(), LONG);
                Race.Move.RELEASE.make(client, write);
                Thread.sleep(FAR_AWAY.toMillis());
              }
            });
  }

  private boolean isPurged(String prefix) throws Exception {
    try {
      return t.subject().storedEntries(prefix).orElse(1) == 0;
    } catch (NotChecked cannotCount) {
      return false;
    }
  }

  private void stream(long end, Duration pause) throws InterruptedException {
    while (Time.now() < end) {
      long next = Time.after(pause);
      addDeadKey();
      takeOver(Time.now());
      if (winners.size() > MOST_WINNERS) {
        Race.judge(t, winners.remove().request().key());
      }
      Time.sleepUntil(next);
    }
  }

  /** Keys stay dead from 10 ms to 5 s, since a purge may spare those that have just expired. */
  private void addDeadKey() {
    Client writer = t.either(written);
    boolean released = written % 3 == 0;
    Call write = writer.hold(t.key(), released ? LONG : BRIEF);
    if (released) {
      Race.Move.RELEASE.make(writer, write);
    }
    Duration wait = BRIEF.plus(BRIEF.multipliedBy(1L << (written++ % 10)));
    dead.add(new Dead(write.request().key(), Time.after(wait)));
  }

  /** An acquire may lose to an entry that is within its slack, which the judging allows for. */
  private void takeOver(long dueBy) {
    while (!dead.isEmpty() && dead.element().due <= dueBy) {
      winners.add(t.either(winners.size()).acquire(dead.remove().key, Trial.entry(), LONG));
    }
  }
}
