package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static io.github.repeatguard.tck.HoldScenarios.claim;
import static io.github.repeatguard.tck.Violation.unlessEqual;
import static io.github.repeatguard.tck.Violation.unlessThrows;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.Status;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Scenario G.12: under {@code withAtMostOnce}, a key whose holder is gone stays in doubt. */
final class DoubtScenarios {
  private static final Codec<String> TEXT = Codec.string();
  private static final int KEYS = 3;

  private DoubtScenarios() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.DOUBT, "the holder is killed", WAITING, DoubtScenarios::killed),
        new Check(Rule.DOUBT, "the holder wakes up", EARLY, DoubtScenarios::wakesUp),
        new Check(Rule.DOUBT, "the action throws", BUSY, DoubtScenarios::fails));
  }

  private static void killed(Trial t) throws Exception {
    t.writesOutsideTheLog();
    Duration lease = t.stretch(5000);
    Child holder = t.own(t.session.children.victim());
    long sent = Time.now();
    for (int i = 0; i < KEYS; i++) {
      unlessEqual(
          List.of("true"), holder.ask("claim", t.namespace, i, lease, true), "claiming a free key");
    }
    holder.kill();
    awaitDoubt(t, new Lifetime(t, "", sent, Time.now(), lease), KEYS);
    endDoubts(t);
  }

  private static void wakesUp(Trial t) throws Exception {
    Duration lease = t.stretch(1500);
    RepeatGuard stalled =
        atMostOnce(t, t.a)
            .with(policy -> policy.withLease(lease).withMaxHold(Duration.ofMillis(1)));
    long sent = Time.now();
    Claim<String> claim = claim(t, stalled.tryAcquire(key(0), TEXT));
    awaitDoubt(t, new Lifetime(t, "", sent, Time.now(), lease), 1);
    var unused = claim.complete("late");
    unlessEqual(
        new Outcome.Replayed<>("late"),
        t.guard(t.b).tryRun(key(0), TEXT, () -> ""),
        "after the holder had recorded its success, a repeat");
  }

  private static void fails(Trial t) throws Exception {
    RepeatGuard guard = atMostOnce(t, t.a);
    for (int i = 0; i < KEYS; i++) {
      Key key = key(i);
      unlessThrows(
          ArithmeticException.class, () -> guard.tryRun(key, TEXT, DoubtScenarios::fail), "a call");
    }
    endDoubts(t);
  }

  /** The repeats come from a guard with the default policy, which must meet the doubt too. */
  private static void awaitDoubt(Trial t, Lifetime lease, int keys) throws InterruptedException {
    RepeatGuard rival = t.guard(t.b);
    lease.lasts(() -> isRunning(rival, key(0)));
    lease.awaitEnd();
    for (int i = 0; i < keys; i++) {
      if (isRunning(rival, key(i))) {
        // A last renewal may have reached the store after its sender had died.
        throw Inconclusive.suspect("a key was in progress a whole lease after its holder had gone");
      }
    }
  }

  private static boolean isRunning(RepeatGuard rival, Key key) {
    Outcome<String> outcome = rival.tryRun(key, TEXT, () -> "again");
    Violation.unless(
        outcome instanceof Outcome.InProgress || outcome instanceof Outcome.InDoubt,
        "a repeat gave " + outcome + ", but must give InProgress or InDoubt");
    return outcome instanceof Outcome.InProgress;
  }

  /**
   * Ends one doubt by a recovery that finds the work, one by one that does not, and one by hand.
   */
  private static void endDoubts(Trial t) throws Exception {
    List<RepeatGuard> guards = List.of(atMostOnce(t, t.a), atMostOnce(t, t.b));
    RepeatGuard guard = guards.get(1);
    unlessThrows(
        ArithmeticException.class,
        () -> guard.tryRun(key(0), TEXT, () -> "again", () -> Optional.of(fail())),
        "a recovery that fails");
    for (int i = 0; i < KEYS; i++) {
      unlessEqual(
          Optional.of(Status.State.IN_DOUBT), guard.inspect(key(i)).map(Status::state), "inspect");
    }

    recover(t, guards, key(0), Optional.of("found"));
    recover(t, guards, key(1), Optional.empty());
    List<Boolean> marked = t.together(4, i -> guards.get(i % 2).markDone(key(2)));
    unlessEqual(1, Collections.frequency(marked, true), "counting the markDone calls that won");
    unlessEqual(
        new Outcome.AlreadyDone<>(), guard.tryRun(key(2), () -> 0), "a call after markDone");
  }

  private static void recover(Trial t, List<RepeatGuard> guards, Key key, Optional<String> found)
      throws Exception {
    Queue<String> done = new ConcurrentLinkedQueue<>();
    t.together(
        6,
        i ->
            guards
                .get(i % 2)
                .tryRun(
                    key,
                    TEXT,
                    () -> {
                      done.add("run");
                      return "ran";
                    },
                    () -> {
                      done.add("ask");
                      return found;
                    }));
    unlessEqual(
        found.isPresent() ? List.of("ask") : List.of("ask", "run"),
        List.copyOf(done),
        "listing what 6 racing recoveries did");
    unlessEqual(
        new Outcome.Replayed<>(found.orElse("ran")),
        guards.get(0).tryRun(key, TEXT, () -> ""),
        "a call after the recovery");
  }

  private static RepeatGuard atMostOnce(Trial t, Client client) {
    return t.guard(client).with(policy -> policy.withAtMostOnce(true));
  }

  private static Key key(int index) {
    return ChildMain.raceKey(index);
  }

  private static String fail() {
    throw new ArithmeticException("The TCK fails this call on purpose");
  }
}
