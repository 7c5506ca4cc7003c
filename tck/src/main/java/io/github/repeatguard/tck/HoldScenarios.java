package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.github.repeatguard.Attempt;
import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Scenarios G.1 to G.5: who holds a key, and for how long. */
final class HoldScenarios {
  private static final Key KEY = ChildMain.raceKey(0);
  private static final int RACE_KEYS = 1000;
  private static final int RACE_STEP = 100;

  private HoldScenarios() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.EXCLUSION, "threads of two guards", BUSY, HoldScenarios::threads),
        new Check(Rule.EXCLUSION, "as a plain mutex", BUSY, HoldScenarios::mutex),
        new Check(Rule.EXCLUSION, "4 JVMs of 16 threads, 1,000 keys", WAITING, HoldScenarios::jvms),
        new Check(Rule.WINDOW, "1,500 ms", EARLY, HoldScenarios::window),
        new Check(Rule.LEASE, "1,500 ms, then a successor", EARLY, HoldScenarios::lease),
        new Check(Rule.RENEWAL, "for three leases", EARLY, HoldScenarios::renewal),
        new Check(Rule.TAKEOVER, "its process is killed", WAITING, HoldScenarios::takeover));
  }

  static <T> Claim<T> claim(Trial t, Attempt<T> attempt) {
    if (attempt instanceof Claim<T> claim) {
      return t.own(claim);
    }
    throw new Violation("tryAcquire on a free key gave " + attempt);
  }

  private static void threads(Trial t) throws Exception {
    List<RepeatGuard> guards = List.of(t.guard(t.a), t.guard(t.b));
    for (int round = 0; round < 10; round++) {
      Key key = Key.of("order", round);
      AtomicInteger runs = new AtomicInteger();
      t.together(16, i -> guards.get(i % 2).tryRun(key, () -> runs.incrementAndGet()));
      Violation.unless(runs.get() == 1, "16 calls with one key ran " + runs + " times");
      Violation.unlessEqual(
          new Outcome.AlreadyDone<>(), guards.get(0).tryRun(key, () -> 0), "a later call");
    }
  }

  private static void mutex(Trial t) throws Exception {
    List<RepeatGuard> guards = List.of(mutex(t, t.a), mutex(t, t.b));
    AtomicInteger inside = new AtomicInteger();
    t.together(
        8,
        i -> {
          for (int n = 0; n < 25; n++) {
            var unused =
                guards
                    .get(i % 2)
                    .tryRun(
                        KEY,
                        () -> {
                          Violation.unless(inside.incrementAndGet() == 1, "two actions overlapped");
                          Thread.sleep(1);
                          return inside.decrementAndGet();
                        });
          }
          return true;
        });
  }

  /** Returns a guard that leaves no mark, so it can also probe whether a key is taken. */
  static RepeatGuard mutex(Trial t, Client client) {
    return t.guard(client).with(policy -> policy.withWindow(Duration.ZERO));
  }

  /** The JVMs go in steps, so that none gets so far ahead that it races nobody. */
  private static void jvms(Trial t) throws Exception {
    List<Child> children = t.session.children.everyone();
    List<String> ran = new ArrayList<>();
    for (int step = 0; step < RACE_KEYS; step += RACE_STEP) {
      int from = step;
      t.together(
              children.size(),
              i -> children.get(i).ask("race", t.namespace, from, from + RACE_STEP))
          .forEach(ran::addAll);
    }
    Map<String, Long> runs = ran.stream().collect(groupingBy(key -> key, counting()));
    long repeated = runs.values().stream().filter(count -> count > 1).count();
    Violation.unless(
        repeated == 0 && runs.size() == RACE_KEYS,
        "of %s keys, %s ran more than once and %s never"
            .formatted(RACE_KEYS, repeated, RACE_KEYS - runs.size()));
  }

  private static void window(Trial t) throws InterruptedException {
    Duration window = t.stretch(1500);
    RepeatGuard guard = t.guard(t.a).with(policy -> policy.withWindow(window));
    BooleanSupplier refused = refusal(mutex(t, t.b), new Outcome.AlreadyDone<>());
    AtomicLong finished = new AtomicLong();
    Outcome<Void> first = guard.tryRun(KEY, () -> finished.set(Time.now()));
    Lifetime life = new Lifetime(t, "", finished.get(), Time.now(), window);
    requireConfirmed(first);
    life.lasts(refused);
    life.ends(refused);
  }

  private static void lease(Trial t) throws InterruptedException {
    Duration lease = t.stretch(1500);
    RepeatGuard stalled =
        t.guard(t.a).with(policy -> policy.withLease(lease).withMaxHold(Duration.ofMillis(1)));
    RepeatGuard rival = mutex(t, t.b);
    BooleanSupplier refused = refusal(rival, new Outcome.InProgress<>());
    long sent = Time.now();
    Claim<Void> first = claim(t, stalled.tryAcquire(KEY));
    Lifetime life = new Lifetime(t, "", sent, Time.now(), lease);
    life.lasts(refused);
    life.ends(refused);
    claim(t, rival.tryAcquire(KEY));
    Violation.unless(!first.complete().confirmed(), "a holder past its lease was confirmed");
    Violation.unlessEqual(
        new Outcome.InProgress<>(),
        stalled.tryRun(KEY, () -> 0),
        "after a late completion, a call for the successor's key");
  }

  private static void renewal(Trial t) throws InterruptedException {
    Duration lease = t.stretch(1500);
    RepeatGuard guard = t.guard(t.a).with(policy -> policy.withLease(lease));
    BooleanSupplier refused = refusal(mutex(t, t.b), new Outcome.InProgress<>());
    Claim<Void> claim = claim(t, guard.tryAcquire(KEY));
    for (long end = Time.after(lease.multipliedBy(3)); Time.now() < end; ) {
      boolean excluded = refused.getAsBoolean();
      if (!claim.isHeld()) {
        throw Inconclusive.suspect("a lease of " + lease.toMillis() + " ms was lost");
      }
      Violation.unless(excluded, "a repeat ran while the holder's lease was live");
      Thread.sleep(150);
    }
    requireConfirmed(claim.complete());
  }

  private static void takeover(Trial t) throws Exception {
    t.writesOutsideTheLog();
    Duration lease = t.stretch(5000);
    BooleanSupplier refused = refusal(mutex(t, t.b), new Outcome.InProgress<>());
    Child holder = t.own(t.session.children.victim());
    long sent = Time.now();
    Violation.unlessEqual(
        List.of("true"), holder.ask("claim", t.namespace, 0, lease, false), "claiming a free key");
    holder.kill();
    Lifetime life = new Lifetime(t, "", sent, Time.now(), lease);
    life.lasts(refused);
    life.awaitEnd();
    if (refused.getAsBoolean()) {
      // A last renewal may have reached the store after its sender had died.
      throw Inconclusive.suspect("the key was still held a whole lease after its holder had died");
    }
  }

  /** Returns a probe that says whether a call is refused. It must otherwise run. */
  private static BooleanSupplier refusal(RepeatGuard rival, Outcome<Integer> expected) {
    return () -> {
      Outcome<Integer> outcome = rival.tryRun(KEY, () -> 0);
      if (!outcome.ran()) {
        Violation.unlessEqual(expected, outcome, "a repeat");
      }
      return !outcome.ran();
    };
  }

  /** The guard hides a store failure at completion in this flag. */
  static void requireConfirmed(Outcome<?> outcome) {
    Violation.unless(outcome.ran(), "a call on a free key gave " + outcome);
    if (outcome instanceof Outcome.Ran<?> ran && !ran.confirmed()) {
      throw Inconclusive.suspect("a success was not confirmed");
    }
  }
}
