package io.github.repeatguard.internal.run;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Action;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.internal.claim.Answer;
import io.github.repeatguard.internal.claim.Bid;
import io.github.repeatguard.internal.store.Register;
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
            : new Run<Void>(call.settlement(won), null).call(action);
    return repeats.stream().<Outcome<Void>>map(repeat -> repeat == null ? ran : repeat).toList();
  }
}
