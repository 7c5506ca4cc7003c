package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.HoldScenarios.claim;
import static io.github.repeatguard.tck.HoldScenarios.requireConfirmed;
import static io.github.repeatguard.tck.Violation.unlessEqual;
import static io.github.repeatguard.tck.Violation.unlessThrows;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Codec;
import io.github.repeatguard.FormTokens;
import io.github.repeatguard.InvalidTokenException;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.Status;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Scenarios G.6 to G.11: what a repeat gets, always from another guard on another client. */
final class RepeatScenarios {
  private static final Key KEY = Key.id("pay", 1);
  private static final Codec<String> TEXT = Codec.string();

  private RepeatScenarios() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.REPLAY, "a short and a 512 KiB result", BUSY, RepeatScenarios::replay),
        new Check(Rule.MISMATCH, "while running and when done", EARLY, RepeatScenarios::mismatch),
        new Check(Rule.WAITING, "the first call succeeds", EARLY, t -> waiting(t, true)),
        new Check(Rule.WAITING, "the first call fails", EARLY, t -> waiting(t, false)),
        new Check(Rule.FENCING, "from holder to holder", BUSY, RepeatScenarios::fencing),
        new Check(Rule.FORCE_RELEASE, "running and done", EARLY, RepeatScenarios::forceRelease),
        new Check(Rule.FORM_TOKENS, "racing submissions", BUSY, RepeatScenarios::submissions),
        new Check(Rule.FORM_TOKENS, "a failed or foreign one", EARLY, RepeatScenarios::failedForm));
  }

  private static void replay(Trial t) {
    RepeatGuard first = t.guard(t.a);
    RepeatGuard second = t.guard(t.b);
    requireConfirmed(first.tryRun(KEY, TEXT, () -> "reçu"));
    unlessEqual(new Outcome.Replayed<>("reçu"), second.tryRun(KEY, TEXT, () -> ""), "a repeat");
    Key large = Key.id("report", 1);
    byte[] result = ValueChecks.noise(512 * 1024);
    requireConfirmed(first.tryRun(large, Codec.bytes(), () -> result));
    Outcome<byte[]> repeat = second.tryRun(large, Codec.bytes(), () -> new byte[0]);
    Violation.unless(
        repeat instanceof Outcome.Replayed<byte[]> replayed
            && Arrays.equals(result, replayed.value()),
        "a repeat gave " + repeat + " in place of the first result of 512 KiB");
  }

  private static void mismatch(Trial t) {
    RepeatGuard second = t.guard(t.b);
    Key ten = KEY.withFingerprint(10);
    Key twenty = KEY.withFingerprint(20);
    Claim<String> claim = claim(t, t.guard(t.a).tryAcquire(ten, TEXT));
    unlessEqual(new Outcome.InProgress<>(), second.tryRun(ten, TEXT, () -> ""), "the same content");
    unlessEqual(new Outcome.Mismatch<>(), second.tryRun(twenty, TEXT, () -> ""), "other content");
    requireConfirmed(claim.complete("paid"));
    unlessEqual(new Outcome.Mismatch<>(), second.tryRun(twenty, TEXT, () -> ""), "other content");
    unlessEqual(new Outcome.Mismatch<>(), second.tryRun(KEY, TEXT, () -> ""), "no content");
    unlessEqual(new Outcome.Replayed<>("paid"), second.tryRun(ten, TEXT, () -> ""), "a repeat");
  }

  private static void waiting(Trial t, boolean succeeds) throws Exception {
    Claim<String> claim = claim(t, t.guard(t.a).tryAcquire(KEY, TEXT));
    Duration patience = t.stretch(10_000);
    RepeatGuard waiter = t.guard(t.b).with(policy -> policy.withWaitUpTo(patience));
    Future<Outcome<String>> waited = t.start(() -> waiter.tryRun(KEY, TEXT, () -> "second"));
    Thread.sleep(500);
    if (succeeds) {
      requireConfirmed(claim.complete("first"));
    } else {
      claim.close();
    }
    Outcome<String> outcome = Trial.result(waited);
    if (outcome instanceof Outcome.InProgress) {
      throw Inconclusive.suspect("a waiter gave up although the first call had ended");
    } else if (succeeds) {
      unlessEqual(new Outcome.Replayed<>("first"), outcome, "the waiter");
    } else {
      requireConfirmed(outcome);
    }
  }

  private static void fencing(Trial t) throws Exception {
    List<RepeatGuard> guards =
        List.of(t.guard(t.a), t.guard(t.b)).stream()
            .map(guard -> guard.with(policy -> policy.withWindow(Duration.ZERO)))
            .toList();
    AtomicLong highest = new AtomicLong();
    AtomicInteger holders = new AtomicInteger();
    t.together(
        4,
        i -> {
          for (int tries = 0; holders.get() < 30 && tries < 300; tries++) {
            if (guards.get(i % 2).tryAcquire(KEY) instanceof Claim<Void> claim) {
              try (claim) {
                long token = claim.fencingToken();
                long before = highest.getAndSet(token);
                Violation.unless(token > before, "the token " + token + " followed " + before);
                holders.incrementAndGet();
              } catch (IllegalStateException lost) {
                throw Inconclusive.suspect("a new holder got no token: " + lost.getMessage());
              }
            }
            Thread.sleep(2);
          }
          return true;
        });
    if (holders.get() < 2) {
      throw Inconclusive.suspect("the key never passed to a second holder");
    }
    Key other = Key.id("pay", 2);
    Claim<Void> ousted = claim(t, guards.get(0).tryAcquire(other));
    unlessEqual(true, guards.get(1).forceRelease(other), "forceRelease");
    unlessThrows(IllegalStateException.class, ousted::fencingToken, "an ousted holder's token");
  }

  private static void forceRelease(Trial t) {
    RepeatGuard holder = t.guard(t.a);
    RepeatGuard operator = t.guard(t.b);
    unlessEqual(false, operator.forceRelease(KEY), "forceRelease of a free key");
    Claim<Void> ousted = claim(t, holder.tryAcquire(KEY));
    unlessEqual(Optional.of(true), operator.inspect(KEY).map(Status::running), "inspect");
    unlessEqual(true, operator.forceRelease(KEY), "forceRelease of a running key");
    Claim<Void> successor = claim(t, operator.tryAcquire(KEY));
    Violation.unless(!ousted.complete().confirmed(), "an ousted holder was confirmed");
    requireConfirmed(successor.complete());
    unlessEqual(Optional.of(false), holder.inspect(KEY).map(Status::running), "inspect");
    unlessEqual(true, holder.forceRelease(KEY), "forceRelease of a done key");
    requireConfirmed(operator.tryRun(KEY, () -> 0));
  }

  private static List<FormTokens> forms(Trial t) {
    return List.of(t.guard(t.a).formTokens(Client.LONG), t.guard(t.b).formTokens(Client.LONG));
  }

  private static void submissions(Trial t) throws Exception {
    List<FormTokens> nodes = forms(t);
    for (String tab : t.together(10, i -> nodes.get(i % 2).issue("ann", "order"))) {
      AtomicInteger runs = new AtomicInteger();
      t.together(8, i -> nodes.get(i % 2).tryRun("ann", "order", tab, () -> runs.addAndGet(1)));
      Violation.unless(runs.get() == 1, "8 submissions of one token ran " + runs + " times");
    }
  }

  private static void failedForm(Trial t) {
    List<FormTokens> nodes = forms(t);
    FormTokens second = nodes.get(1);
    String token = nodes.get(0).issue("ann", "order");
    unlessThrows(
        InvalidTokenException.class,
        () -> second.tryRun("bob", "order", token, () -> 0),
        "another user's token");
    claim(t, nodes.get(0).tryAcquire("ann", "order", token)).close();
    Outcome<String> corrected = second.tryRun("ann", "order", token, TEXT, 1, () -> "ordered");
    if (corrected instanceof Outcome.InProgress) {
      throw Inconclusive.suspect("a token stayed in use after its submission had failed");
    }
    requireConfirmed(corrected);
    unlessEqual(
        new Outcome.Replayed<>("ordered"),
        nodes.get(0).tryRun("ann", "order", token, TEXT, 1, () -> ""),
        "a second submission");
  }
}
