package io.github.repeatguard.internal.claim;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.thread.Stages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Tries for several keys in a few round trips, on the caller's thread. While it waits for one key,
 * it holds none whose name sorts after that one, so two batches never wait for each other.
 */
public final class BatchAcquirer {
  private final Store store;
  private final Holds holds;
  private final Acquirer acquirer;

  public BatchAcquirer(Store store, Holds holds, Acquirer acquirer) {
    this.store = store;
    this.holds = holds;
    this.acquirer = acquirer;
  }

  /** Returns the answer for one bid, which it shares with no other call. */
  public Answer acquire(Route route, Bid bid) {
    Duration wait = bid.policy().waitUpTo();
    if (!wait.isZero()) {
      return requireNonNull(acquire(route, List.of(bid), wait).get(bid.register().name));
    }
    holds.enter(1);
    return Stages.join(acquirer.acquireAlone(route, bid));
  }

  /** Returns an answer for each bid, by its register's name. If it throws, it holds no key. */
  public Map<String, Answer> acquire(Route route, Collection<Bid> distinct, Duration wait) {
    List<Bid> bids = new ArrayList<>(distinct);
    bids.sort(Comparator.comparing(bid -> bid.register().name));
    Map<String, Answer> answers = new HashMap<>();
    long deadline = store.scheduler.nanoTime() + wait.toNanos();
    try {
      ask(route, bids, answers);
      for (int i = 0; i < bids.size() && !wait.isZero(); i++) {
        if (isRunning(bids.get(i), answers) && store.scheduler.nanoTime() - deadline < 0) {
          List<Bid> later = bids.subList(i + 1, bids.size());
          giveBack(route, later, answers);
          boolean patient = await(route, bids.get(i), answers, deadline);
          ask(route, later, answers);
          if (!patient) {
            break;
          }
        }
      }
      return answers;
    } catch (RuntimeException e) {
      giveBack(route, bids, answers);
      throw e;
    }
  }

  /** Returns false if an interrupt ended the wait. */
  private boolean await(Route route, Bid bid, Map<String, Answer> answers, long deadline) {
    long pause = Waiters.FIRST_PAUSE;
    // On InnoDB, a transaction that has lost a close race for a row keeps the winner from renewing
    // it. It must stop waiting before that lease passes, or it would take over from a live holder.
    long againstLease =
        Math.min(deadline - store.scheduler.nanoTime(), bid.policy().lease().toNanos() / 2)
            + store.scheduler.nanoTime();
    while (isRunning(bid, answers)) {
      boolean leased =
          bid.row() != null
              && answers.get(bid.register().name) instanceof Answer.Taken taken
              && taken.token() != null;
      long left = (leased ? againstLease : deadline) - store.scheduler.nanoTime();
      if (left <= 0) {
        break;
      }
      if (!route.pause(new CompletableFuture<>(), Math.min(pause, left)).join()) {
        return false;
      }
      pause = Math.min(2 * pause, Waiters.LONGEST_PAUSE);
      ask(route, List.of(bid), answers);
    }
    return true;
  }

  private void ask(Route route, List<Bid> bids, Map<String, Answer> answers) {
    if (bids.isEmpty()) {
      return;
    }
    holds.enter(bids.size());
    List<CompletableFuture<Answer>> asked = route.each(bids, acquirer::acquireAlone);
    CompletableFuture<Answer> failed = null;
    for (int i = 0; i < bids.size(); i++) {
      if (asked.get(i).isCompletedExceptionally()) {
        failed = asked.get(i);
      } else {
        answers.put(bids.get(i).register().name, asked.get(i).join());
      }
    }
    if (failed != null) {
      var unused = Stages.join(failed);
    }
  }

  private static void giveBack(Route route, List<Bid> bids, Map<String, Answer> answers) {
    List<Answer.Won> won = new ArrayList<>();
    for (Bid bid : bids) {
      if (answers.remove(bid.register().name) instanceof Answer.Won key) {
        won.add(key);
      }
    }
    var unused = route.each(won, (by, key) -> key.settle(by, Ending.FREE));
  }

  private static boolean isRunning(Bid bid, Map<String, Answer> answers) {
    return answers.get(bid.register().name) instanceof Answer.Taken taken
        && taken.isRunning(bid.register());
  }
}
