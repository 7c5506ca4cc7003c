package io.github.repeatguard.chaos;

import static io.github.repeatguard.chaos.Commands.ask;

import io.github.repeatguard.testsupport.ChildJvm;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The two faults that may cause a double run on a sound store. Each strikes a holder of two keys:
 * one that is open to the double run, and one that must be safe from it. Under {@code
 * withAtMostOnce}, the same faults must cause none.
 */
final class HolderFaults {
  static final String PAUSED = "holder paused past its lease";
  static final String KILLED = "holder killed";
  static final String PAUSED_AT_MOST_ONCE = PAUSED + ", at most once";
  static final String KILLED_AT_MOST_ONCE = KILLED + ", at most once";

  private final String store;
  private final Ledger ledger;
  private final ChildJvm successor;
  private final int exposed;
  private final int safe;
  private final List<String> failures = new ArrayList<>();

  /** Prepares for one fault. */
  HolderFaults(String store, Ledger ledger, Traffic traffic, ChildJvm successor) {
    this.store = store;
    this.ledger = ledger;
    this.successor = successor;
    this.exposed = traffic.newOrder();
    this.safe = traffic.newOrder();
  }

  /** The holder wakes and writes without looking at its lease, once with a fence and once not. */
  Row pause(ChildJvm holder) throws IOException {
    holdBoth(holder);
    holder.pause();
    long paused = System.nanoTime();
    holdBoth(successor);
    long waited = (System.nanoTime() - paused) / 1_000_000;
    ask(successor, "charge", exposed);
    expect("true", ask(successor, "charge-fenced", safe), "the fence refused the successor");

    holder.resume();
    ask(holder, "charge", exposed);
    expect("false", ask(holder, "charge-fenced", safe), "the fence let the paused holder write");
    for (int order : List.of(exposed, safe)) {
      expect("false", ask(holder, "complete", order), "the paused holder was confirmed");
      expect("true", ask(successor, "complete", order), "the successor lost its key");
    }
    Tally repeats = Tally.parse(ask(holder, "settle", exposed, safe + 1));
    return row(PAUSED, new Tally(4, 0, 0, waited).plus(repeats), "a write with no fence");
  }

  /** The holder dies after one side effect and before the other. */
  Row kill(ChildJvm holder) throws IOException {
    holdBoth(holder);
    ask(holder, "charge", exposed);
    holder.kill();
    Tally retries = Tally.parse(ask(successor, "settle", exposed, safe + 1));
    return row(KILLED, new Tally(2, 0, 0, 0).plus(retries), "killed after its side effect");
  }

  /** The holder wakes, writes with no fence, and so ends the doubt that its pause began. */
  Row pauseAtMostOnce(ChildJvm holder) throws IOException {
    ask(holder, "hold-at-most-once", safe);
    holder.pause();
    long waited = retryUntilInDoubt();
    holder.resume();
    ask(holder, "charge", safe);
    ask(holder, "complete", safe);
    expect("AlreadyDone", ask(successor, "retry", safe), "the late success did not end the doubt");
    return rowAtMostOnce(PAUSED_AT_MOST_ONCE, new Tally(3, 0, 0, waited));
  }

  /** The holder dies after its side effect. */
  Row killAtMostOnce(ChildJvm holder) throws IOException {
    ask(holder, "hold-at-most-once", safe);
    ask(holder, "charge", safe);
    holder.kill();
    return rowAtMostOnce(KILLED_AT_MOST_ONCE, new Tally(2, 0, 0, retryUntilInDoubt()));
  }

  /** Returns how many milliseconds that took. */
  private long retryUntilInDoubt() {
    long start = System.nanoTime();
    String outcome = ask(successor, "retry", safe);
    expect("InDoubt", outcome, "the retry got " + outcome);
    return (System.nanoTime() - start) / 1_000_000;
  }

  private Row rowAtMostOnce(String fault, Tally tally) throws IOException {
    int runs = ledger.charges().getOrDefault(safe, List.of()).size();
    expect(1, runs, "the order ran " + runs + " times");
    return new Row(store, fault, tally, runs > 1 ? Map.of(fault, runs - 1) : Map.of(), failures);
  }

  private void holdBoth(ChildJvm worker) {
    ask(worker, "hold", exposed);
    ask(worker, "hold", safe);
  }

  private Row row(String fault, Tally tally, String cause) throws IOException {
    Map<Integer, List<Ledger.Charge>> charges = ledger.charges();
    int safeRuns = charges.getOrDefault(safe, List.of()).size();
    int exposedRuns = charges.getOrDefault(exposed, List.of()).size();
    expect(1, safeRuns, "the safe order ran " + safeRuns + " times");
    expect(2, exposedRuns, "the exposed order ran " + exposedRuns + " times");
    int extra = Math.max(0, safeRuns - 1) + Math.max(0, exposedRuns - 1);
    return new Row(store, fault, tally, extra == 0 ? Map.of() : Map.of(cause, extra), failures);
  }

  private void expect(Object wanted, Object seen, String failure) {
    if (!wanted.equals(seen)) {
      failures.add(failure);
    }
  }
}
