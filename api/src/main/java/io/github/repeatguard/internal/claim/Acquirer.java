package io.github.repeatguard.internal.claim;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tries for keys. It never gives a hold whose lease has already passed. */
public final class Acquirer {
  private final Store store;
  private final Holds holds;
  private final Retries retries;
  private final SharedAcquires shared = new SharedAcquires();

  public Acquirer(Store store, Holds holds) {
    this.store = store;
    this.holds = holds;
    this.retries = new Retries(store);
  }

  /**
   * Tries for a key, and waits for a running call as the policy says.
   *
   * @throws IllegalStateException if the guard is closed
   */
  public CompletableFuture<Answer> acquire(Route route, Bid bid) {
    holds.enter();
    long wait = bid.policy().waitUpTo().toNanos();
    CompletableFuture<Answer> answer =
        wait == 0
            ? once(route, bid)
            : holds.waiters.await(route, bid.register(), wait, () -> once(route, bid));
    return answer.whenComplete(
        (found, failure) -> {
          if (!(found instanceof Hold)) {
            holds.leave();
          }
        });
  }

  private CompletableFuture<Answer> once(Route route, Bid bid) {
    Register register = bid.register();
    Hold local = holds.live(register);
    return local != null
        ? completedFuture(new Answer.Taken(register.decode(local.entry)))
        : shared.joinOrAsk(route, register, () -> ask(route, bid, true));
  }

  private CompletableFuture<Answer> ask(Route route, Bid bid, boolean firstTry) {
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
                return completedFuture(new Answer.Taken(register.decode(live)));
              } else if (store.scheduler.nanoTime() - sentAt < lease.toNanos()) {
                Hold hold = new Hold(store, retries, holds, bid, running, sentAt);
                holds.add(hold);
                return completedFuture(hold);
              }
              return undo.apply(route)
                  .whenComplete(undoIfUnanswered)
                  .thenCompose(
                      undone -> firstTry ? ask(route, bid, false) : failedFuture(tooSlow(bid)));
            });
  }

  private static StoreException tooSlow(Bid bid) {
    return new StoreException(
        "The store twice took longer than the lease of "
            + bid.policy().lease().toMillis()
            + " ms to grant "
            + bid.register().key
            + ", so nothing ran. Check the store, or set a longer lease.");
  }
}
