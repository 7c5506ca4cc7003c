package io.github.repeatguard.internal.run;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Action;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.internal.claim.Answer;
import io.github.repeatguard.internal.claim.Bid;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.spi.StoreException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The keys of one {@code tryRunAll}, and the outcome of each. */
final class Batch {
  private final Call<Void> call;
  private final List<Bid> bids;

  /** The first bid for each name. Later ones are copies, and never reach the store. */
  private final Map<String, Bid> firsts = new HashMap<>();

  Batch(Call<Void> call, List<Bid> bids) {
    this.call = call;
    this.bids = bids;
    bids.forEach(bid -> firsts.putIfAbsent(bid.register().name, bid));
  }

  Collection<Bid> distinctBids() {
    return firsts.values();
  }

  <X extends Exception> List<Outcome<Void>> run(
      Map<String, Answer> answers, StageRunner.BatchStep<X> step) throws X {
    List<Answer.Won> won = new ArrayList<>();
    List<Outcome.@Nullable Repeat<Void>> repeats = new ArrayList<>(bids.size());
    Set<String> seen = new HashSet<>();
    for (Bid bid : bids) {
      Register register = bid.register();
      Answer answer = answers.get(register.name);
      if (!register.key.equals(requireNonNull(firsts.get(register.name)).register().key)) {
        repeats.add(call.report(register, new Outcome.Mismatch<>(register.key)));
      } else if (answer instanceof Answer.Taken taken) {
        repeats.add(call.repeat(bid, taken));
      } else if (seen.add(register.name)) {
        won.add((Answer.Won) requireNonNull(answer));
        repeats.add(null);
      } else {
        repeats.add(new Outcome.AlreadyDone<>(register.key));
      }
    }
    Action<Void, X> action =
        Run.returningNull(() -> step.run(Collections.unmodifiableList(repeats)));
    Outcome<Void> ran =
        won.isEmpty()
            ? new Outcome.Ran<>(action.run(), false)
            : run(call.settlement(won), action, step);
    return repeats.stream().<Outcome<Void>>map(repeat -> repeat == null ? ran : repeat).toList();
  }

  private <X extends Exception> Outcome<Void> run(
      Settlement all, Action<Void, X> action, StageRunner.BatchStep<X> step) throws X {
    return new Run<Void>(all, null, failure -> fail(all, step.finishedBeforeFailure(), failure))
        .call(action);
  }

  /** Each key goes straight from held to its ending, so no duplicate finds a finished one free. */
  private void fail(Settlement all, int finished, Throwable failure) {
    if (finished < 0) {
      Run.fail(all, failure);
      return;
    }
    List<Answer.Won> keys = all.keys;
    if (finished > 0) {
      succeed(call.settlement(keys.subList(0, finished)));
    }
    Run.fail(call.settlement(List.of(keys.get(finished))), failure);
    if (finished + 1 < keys.size()) {
      giveUp(call.settlement(keys.subList(finished + 1, keys.size())), failure);
    }
  }

  @SuppressWarnings("NullAway") // Void has no other value
  private static void succeed(Settlement finished) {
    finished.followTransaction(false);
    try {
      var unused = Run.<Void>succeed(finished, finished.store.blocking, null, null);
    } catch (StoreException e) {
      // The failure has broken the transaction, and it is that failure which the caller must get.
      Log.debug(() -> "Could not record " + finished + " as done: " + e);
    }
  }

  /** Frees the keys after the failed one. At most once, they are in doubt: they may have begun. */
  private static void giveUp(Settlement later, Throwable failure) {
    if (later.policy.atMostOnce()
        && !Verdict.ofFailure(later, failure, false).equals(Verdict.REFUSED)) {
      Run.fail(later, null);
    } else {
      later.followTransaction(false);
      var unused = later.refuse(later.store.blocking);
    }
  }
}
