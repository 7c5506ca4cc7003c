package io.github.repeatguard.internal.claim;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.store.Doubt;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tries for one key. It never gives a hold whose lease has already passed. */
public final class Acquirer {
  /** A key that moves on this often while it is being read is as good as running. */
  private static final int MAX_TRIES = 5;

  private final Store store;
  private final Holds holds;
  private final Retries retries;
  private final EntryReader reader;
  private final SharedAcquires shared = new SharedAcquires();

  /** The tokens of joined rows whose actions are running. Such a row may already say done. */
  private final Set<String> unfinishedRows = ConcurrentHashMap.newKeySet();

  public Acquirer(Store store, Holds holds) {
    this.store = store;
    this.holds = holds;
    this.retries = new Retries(store);
    this.reader = new EntryReader(store);
  }

  /**
   * Tries for a key with no connection, and waits for a running call as the policy says.
   *
   * @throws IllegalStateException if the guard is closed
   */
  public CompletableFuture<Answer> acquire(Route route, Bid bid) {
    holds.enter(1);
    long wait = bid.policy().waitUpTo().toNanos();
    Answer.Taken local = heldHere(bid.register(), bid.transaction());
    CompletableFuture<Answer> answer;
    // What only this caller's transaction may know is never shared with other waiters.
    if (local != null && (wait == 0 || !local.isRunning(bid.register()))) {
      answer = completedFuture(local);
    } else if (wait == 0) {
      answer = shared.joinOrAsk(route, bid.register(), () -> ask(route, bid));
    } else {
      answer = holds.waiters.await(route, bid.register(), wait, () -> askInLine(route, bid));
    }
    return finish(bid, answer);
  }

  /** Tries once, and shares nothing with other calls. The caller has entered. */
  CompletableFuture<Answer> acquireAlone(Route route, Bid bid) {
    Answer.Taken local = heldHere(bid.register(), bid.transaction());
    return finish(bid, local != null ? completedFuture(local) : ask(route, bid));
  }

  /**
   * Takes a key over from a doubt, so that it stays in doubt if this holder vanishes too. It waits
   * for the store, and gives nothing if another caller was first.
   */
  public Optional<Hold> takeOver(Bid bid, Answer.Taken doubt) {
    holds.enter(1);
    Register register = bid.register();
    Entry running = register.entry(store.newToken(), State.RUNNING, Stored.NOTHING);
    List<String> replaces = Stream.ofNullable(doubt.token()).toList();
    Hold hold = new Hold(store, retries, holds, bid, running, replaces, store.scheduler.nanoTime());
    boolean taken = false;
    try {
      taken =
          Stages.join(hold.mark(store.blocking, Ending.pending(Doubt.VANISHED))) && hold.isHeld();
    } finally {
      if (taken) {
        holds.add(hold);
      } else {
        holds.leave();
      }
    }
    return taken ? Optional.of(hold) : Optional.empty();
  }

  private CompletableFuture<Answer> finish(Bid bid, CompletableFuture<Answer> asked) {
    return asked.handle(
        (answer, failure) -> {
          if (!(answer instanceof Answer.Won)) {
            holds.leave();
          }
          if (failure == null) {
            return answer;
          }
          // In a transaction, a failure may be the database's way to report a duplicate.
          if (bid.policy().runOnStoreFailure() && bid.row() == null && Store.isOutage(failure)) {
            String reason = String.valueOf(Stages.unwrap(failure).getMessage());
            store.callbacks.execute(
                () -> Log.warn("Running " + bid.register() + " unguarded: " + reason));
            return new Answer.Unguarded(bid.register());
          }
          throw new CompletionException(Stages.unwrap(failure));
        });
  }

  private Answer.@Nullable Taken heldHere(Register register, @Nullable Object transaction) {
    Hold local = holds.live(register);
    return local == null ? null : new Answer.Taken(local.valueFor(transaction), null);
  }

  private CompletableFuture<Answer> askInLine(Route route, Bid bid) {
    Answer.Taken local = heldHere(bid.register(), null);
    return local != null
        ? completedFuture(local)
        : shared.joinOrAsk(route, bid.register(), () -> ask(route, bid));
  }

  private CompletableFuture<Answer> ask(Route route, Bid bid) {
    if (bid.register().withoutTenant() == null) {
      return ask(route, bid, 1);
    }
    return reader
        .doubtOfTenant(route, bid.register())
        .thenCompose(
            doubt -> doubt.isPresent() ? completedFuture(doubt.get()) : ask(route, bid, 1));
  }

  private CompletableFuture<Answer> ask(Route route, Bid bid, int tries) {
    return bid.row() == null ? takeLease(route, bid, tries) : insertRow(route, bid, tries);
  }

  private CompletableFuture<Answer> takeLease(Route route, Bid bid, int tries) {
    Register register = bid.register();
    Duration lease = bid.policy().lease();
    String token = store.newToken();
    Entry running = register.entry(token, State.RUNNING, Stored.NOTHING);
    Function<Route, CompletableFuture<?>> undo = by -> bid.gate().undo(by, register, token);
    BiConsumer<Object, @Nullable Throwable> undoIfUnanswered =
        (answer, failure) -> {
          // The write may have arrived although its answer did not.
          if (failure != null && Store.isOutage(failure)) {
            retries.release(undo, lease);
          }
        };
    long sentAt = store.scheduler.nanoTime();
    return bid.gate()
        .take(route, register, running, lease)
        .whenComplete(undoIfUnanswered)
        .thenCompose(
            live -> {
              if (!live.token().equals(token)) {
                return met(route, bid, live, tries);
              } else if (store.scheduler.nanoTime() - sentAt < lease.toNanos()) {
                Hold hold = new Hold(store, retries, holds, bid, running, List.of(token), sentAt);
                holds.add(hold);
                return completedFuture(hold);
              }
              return undo.apply(route)
                  .whenComplete(undoIfUnanswered)
                  .thenCompose(
                      undone -> tries == 1 ? ask(route, bid, 2) : failedFuture(tooSlow(bid)));
            });
  }

  private CompletableFuture<Answer> insertRow(Route route, Bid bid, int tries) {
    String token = store.newToken();
    Runnable ended =
        () -> {
          unfinishedRows.remove(token);
          holds.leave();
        };
    JoinedRow row = new JoinedRow(store.scheduler, retries, bid, token, ended);
    return row.insert(route)
        .thenCompose(
            live -> {
              if (!live.token().equals(token)) {
                return met(route, bid, live, tries);
              }
              unfinishedRows.add(token);
              return completedFuture(row);
            });
  }

  private CompletableFuture<Answer> met(Route route, Bid bid, Entry live, int tries) {
    Register register = bid.register();
    if (unfinishedRows.contains(live.token())) {
      return completedFuture(new Answer.Taken(register.decode(live).as(Ending.RUNNING), null));
    }
    return reader
        .meaningOf(bid.row() == null ? route : store.blocking, bid.connection(), register, live)
        .thenCompose(
            taken ->
                taken.isEmpty() && tries < MAX_TRIES
                    ? ask(route, bid, tries + 1)
                    : completedFuture(taken.orElseGet(() -> Answer.Taken.running(register))));
  }

  private static StoreException tooSlow(Bid bid) {
    return new StoreException(
        "The store twice took longer than the lease of "
            + bid.policy().lease().toMillis()
            + " ms to grant "
            + bid.register()
            + ", so nothing ran. Check the store, or set a longer lease.");
  }
}
