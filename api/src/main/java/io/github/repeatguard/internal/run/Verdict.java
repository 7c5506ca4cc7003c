package io.github.repeatguard.internal.run;

import io.github.repeatguard.Policy;
import io.github.repeatguard.Transactions.End;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.store.Doubt;
import io.github.repeatguard.internal.store.Ending;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the end of an action means for its keys, by how its transaction ends. */
record Verdict(boolean success, Ending committed, Ending rolledBack) {
  /** A deliberate refusal. */
  static final Verdict REFUSED = new Verdict(false, Ending.FREE, Ending.FREE);

  static Verdict ofSuccess(Policy policy, Ending done) {
    return new Verdict(
        true, done, policy.atMostOnce() ? Ending.inDoubt(Doubt.FAILED) : Ending.FREE);
  }

  /** For work that has begun, and whose holder may vanish. */
  static Verdict ofUnfinished(Policy policy) {
    Ending undone = policy.atMostOnce() ? Ending.inDoubt(Doubt.VANISHED) : Ending.FREE;
    return new Verdict(false, Ending.inDoubt(Doubt.UNFINISHED), undone);
  }

  /** Asks the policy's predicates. {@code stayed} says that a commit has gone before. */
  static Verdict ofFailure(Settlement keys, @Nullable Throwable failure, boolean stayed) {
    Policy policy = keys.policy;
    // Each predicate is there because a wrong retry does harm, so one that throws allows none.
    if (failure != null && matches(keys, "keepOnFailure", policy.keepOnFailure(), failure, true)) {
      return new Verdict(false, Ending.DONE, Ending.DONE);
    } else if (failure != null
        && matches(keys, "freeOnFailure", policy.freeOnFailure(), failure, false)) {
      return REFUSED;
    }
    Ending doubt = Ending.inDoubt(Doubt.FAILED_AFTER_COMMIT);
    return new Verdict(false, doubt, stayed ? doubt : ofSuccess(policy, doubt).rolledBack);
  }

  /** Returns whether the ending is the same however the transaction ends. */
  boolean isCertain() {
    return committed.equals(rolledBack);
  }

  Ending withNoTransaction() {
    return success ? committed : rolledBack;
  }

  Ending after(End end) {
    if (end == End.UNKNOWN && !isCertain()) {
      return Ending.inDoubt(Doubt.UNKNOWN_COMMIT);
    }
    return end == End.COMMITTED ? committed : rolledBack;
  }

  private static boolean matches(
      Settlement keys,
      String name,
      Predicate<Throwable> predicate,
      Throwable failure,
      boolean ifItThrows) {
    try {
      return predicate.test(failure);
    } catch (Throwable e) {
      Log.warn(
          "The " + name + " predicate threw for " + keys + ", so it counts as " + ifItThrows, e);
      return ifItThrows;
    }
  }
}
