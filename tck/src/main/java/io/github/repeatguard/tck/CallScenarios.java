package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.HoldScenarios.claim;
import static io.github.repeatguard.tck.HoldScenarios.requireConfirmed;
import static io.github.repeatguard.tck.Violation.unlessEqual;
import static io.github.repeatguard.tck.Violation.unlessThrows;

import io.github.repeatguard.Attempt;
import io.github.repeatguard.Claim;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Scenarios G.13 to G.15: calls for many keys, without blocking, and within a transaction. */
final class CallScenarios {
  private static final Codec<String> TEXT = Codec.string();
  private static final KeyStrategy<Integer> KEYS = KeyStrategy.id("book", number -> number);
  private static final int BATCH = 60;

  private CallScenarios() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.BATCHES, "overlapping batches", BUSY, CallScenarios::overlapping),
        new Check(Rule.BATCHES, "a batch fails", BUSY, CallScenarios::failedBatch),
        new Check(Rule.ASYNC, "racing claims", BUSY, CallScenarios::racingClaims),
        new Check(Rule.ASYNC, "a waiter takes over", EARLY, CallScenarios::waiter),
        new Check(Rule.WITHIN, "a rollback and then a commit", BUSY, CallScenarios::within));
  }

  /** Each batch shares half its keys with the next, which takes them in the opposite order. */
  private static void overlapping(Trial t) throws Exception {
    List<RepeatGuard> guards = List.of(t.guard(t.a), t.guard(t.b));
    Queue<Integer> ran = new ConcurrentLinkedQueue<>();
    t.together(
        4,
        i -> {
          List<Integer> batch = new ArrayList<>(numbers(i * BATCH / 2, BATCH));
          if (i % 2 == 1) {
            Collections.reverse(batch);
          }
          List<Integer> given = new ArrayList<>();
          List<Outcome<Void>> outcomes = guards.get(i % 2).tryRunAll(KEYS, batch, given::addAll);
          List<Integer> won =
              numbers(0, BATCH).stream()
                  .filter(n -> outcomes.get(n).ran())
                  .map(batch::get)
                  .toList();
          unlessEqual(won, given, "listing the requests that the action got");
          outcomes.stream().filter(Outcome::ran).forEach(HoldScenarios::requireConfirmed);
          return ran.addAll(given);
        });
    List<Integer> all = numbers(0, BATCH * 5 / 2);
    unlessEqual(all, ran.stream().sorted().toList(), "listing the requests that ran");
    guards
        .get(0)
        .tryRunAll(KEYS, all, ran::addAll)
        .forEach(outcome -> unlessEqual(new Outcome.AlreadyDone<>(), outcome, "a later batch"));
  }

  private static void failedBatch(Trial t) {
    RepeatGuard first = t.guard(t.a);
    List<Integer> batch = numbers(0, 10);
    requireConfirmed(first.tryRun(KEYS.keyOf(0), () -> 0));
    unlessThrows(
        ArithmeticException.class,
        () ->
            first.tryRunAll(
                KEYS,
                batch,
                won -> {
                  throw new ArithmeticException("The TCK fails this batch on purpose");
                }),
        "a batch that fails");
    List<Integer> retried = new ArrayList<>();
    var unused = t.guard(t.b).tryRunAll(KEYS, batch, retried::addAll);
    unlessEqual(numbers(1, 9), retried, "listing the requests that a retry ran");
  }

  private static void racingClaims(Trial t) throws Exception {
    List<RepeatGuard> guards = List.of(t.guard(t.a), t.guard(t.b));
    List<CompletionStage<Attempt<String>>> attempts =
        numbers(0, 4 * BATCH).stream()
            .map(i -> guards.get(i % 2).tryAcquireAsync(KEYS.keyOf(i / 4), TEXT))
            .toList();
    List<Integer> won = new ArrayList<>();
    List<Claim<String>> claims = new ArrayList<>();
    for (int i = 0; i < attempts.size(); i++) {
      if (result(attempts.get(i)) instanceof Claim<String> claim) {
        won.add(i / 4);
        claims.add(t.own(claim));
      }
    }
    unlessEqual(numbers(0, BATCH), won, "listing the keys that were claimed");
    for (var done : won.stream().map(n -> claims.get(n).completeAsync("no. " + n)).toList()) {
      requireConfirmed(result(done));
    }
    for (int n : won) {
      unlessEqual(
          new Outcome.Replayed<>("no. " + n),
          result(guards.get(n % 2).tryAcquireAsync(KEYS.keyOf(n), TEXT)),
          "a repeat");
    }
  }

  private static void waiter(Trial t) throws Exception {
    Key key = KEYS.keyOf(0);
    Claim<Void> first = claim(t, result(t.guard(t.a).tryAcquireAsync(key)));
    Duration patience = t.stretch(10_000);
    CompletionStage<Attempt<Void>> waited =
        t.guard(t.b).with(policy -> policy.withWaitUpTo(patience)).tryAcquireAsync(key);
    Thread.sleep(300);
    result(first.closeAsync());
    Attempt<Void> second = result(waited);
    if (second instanceof Outcome.InProgress) {
      throw Inconclusive.suspect("a waiter gave up although the first claim was closed");
    }
    requireConfirmed(result(claim(t, second).completeAsync()));
  }

  private static void within(Trial t) throws Exception {
    Connection db = Transaction.begin(t.a, Transaction.USUAL_ISOLATION).db;
    RepeatGuard inside = t.own(Trial.guard(t.a.provider(), t.namespace)).within(db);
    RepeatGuard outside = t.own(Trial.guard(t.b.provider(), t.namespace));
    Key key = KEYS.keyOf(0);
    for (String result : List.of("rolled back", "committed")) {
      db.rollback();
      Outcome<String> first = inside.tryRun(key, TEXT, () -> result);
      Violation.unless(first.ran(), "a call on a free key gave " + first);
      unlessEqual(new Outcome.Replayed<>(result), inside.tryRun(key, TEXT, () -> ""), "a repeat");
      unlessEqual(new Outcome.InProgress<>(), outside.tryRun(key, TEXT, () -> ""), "a duplicate");
    }
    List<Integer> ran = new ArrayList<>();
    var unused = inside.tryRunAll(KEYS, numbers(0, 5), ran::addAll);
    db.commit();
    unused = outside.tryRunAll(KEYS, numbers(0, 6), ran::addAll);
    unlessEqual(numbers(1, 5), ran, "listing what a batch inside and one outside ran");
    unlessEqual(
        new Outcome.Replayed<>("committed"), outside.tryRun(key, TEXT, () -> ""), "a later call");
  }

  private static <T extends @Nullable Object> T result(CompletionStage<T> stage) throws Exception {
    return Trial.result(stage.toCompletableFuture());
  }

  private static List<Integer> numbers(int first, int count) {
    return IntStream.range(first, first + count).boxed().toList();
  }
}
