package io.github.repeatguard.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.repeatguard.Key;
import io.github.repeatguard.Listener;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Policy;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.Transactions.End;
import io.github.repeatguard.internal.claim.Answer;
import io.github.repeatguard.internal.claim.Hold;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.store.Doubt;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.StoreException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one call has won, which succeed or fail together. It brings the action's end and
 * the transaction's end together, in either order, and then settles the keys once.
 */
abstract sealed class Settlement permits LeasedSettlement, JoinedSettlement {
  final Store store;
  final Policy policy;
  final List<Answer.Won> keys;
  final Transactions transactions;

  /** Whether a watched transaction has committed, or may have. */
  private volatile boolean stayed;

  private final AtomicBoolean ended = new AtomicBoolean();

  Settlement(Store store, Policy policy, List<Answer.Won> keys, Transactions transactions) {
    this.store = store;
    this.policy = policy;
    this.keys = keys;
    this.transactions = transactions;
  }

  /** Writes what must be in the store before the work starts. If that fails, the keys are free. */
  CompletableFuture<Boolean> prepare(Route route) {
    return completedFuture(true);
  }

  /** Fails, and frees the keys, if a lease has passed before the work could start. */
  final CompletableFuture<Boolean> checkHeld(Route route) {
    for (Answer.Won key : keys) {
      if (key instanceof Hold hold && !hold.isHeld()) {
        return abandon(
            route,
            new StoreException(
                "The lease on "
                    + hold.register()
                    + " passed before its work could start, so nothing ran. Check the store, or set a longer lease."));
      }
    }
    return completedFuture(true);
  }

  /** Prepares and checks the keys on this thread. If it throws, the work must not start. */
  final void begin() {
    var unused =
        Stages.join(prepare(store.blocking).thenCompose(ready -> checkHeld(store.blocking)));
  }

  final CompletableFuture<Boolean> abandon(Route route, Throwable failure) {
    return refuse(route).thenCompose(freed -> failedFuture(failure));
  }

  /** Called on the action's thread once it has returned or thrown. Later work may go on. */
  abstract void followTransaction(boolean workGoesOn);

  /** Tells the store of a commit that is about to be sent, or fails to prevent it. */
  abstract CompletableFuture<Boolean> announceCommit(Route route, Doubt ifVanished);

  final void announceCommit(Doubt ifVanished) {
    var unused = Stages.join(announceCommit(store.blocking, ifVanished));
  }

  /**
   * Settles the keys now, or else when the transaction ends. The stage does not wait for that,
   * since the transaction may be waiting for the stage.
   *
   * @param onSuccess hears whether a success is confirmed, once it is settled
   */
  abstract CompletableFuture<Boolean> settle(
      Route route, Verdict verdict, Consumer<Boolean> onSuccess);

  final Transactions.Watch watchTransactions() {
    return transactions.watch(() -> announceCommit(Doubt.UNFINISHED), this::watchedEnded);
  }

  /** Hears the end of a watched transaction whose commit was announced. */
  final void watchedEnded(End end) {
    if (end != End.ROLLED_BACK) {
      stayed = true;
    }
  }

  /** Gives whether the success is confirmed. */
  final <T extends @Nullable Object> CompletableFuture<Boolean> succeed(
      Route route, Ending done, T value) {
    if (ended.getAndSet(true)) {
      throw new IllegalStateException("The claim on " + this + " is already completed or closed");
    }
    return settle(
        route,
        Verdict.ofSuccess(policy, done),
        confirmed ->
            tell((listener, key) -> listener.onOutcome(key, new Outcome.Ran<>(value, confirmed))));
  }

  /** Does nothing if the keys have been settled. Its stage never fails. */
  final CompletableFuture<Boolean> fail(Route route, @Nullable Throwable failure) {
    if (ended.getAndSet(true)) {
      return completedFuture(false);
    }
    tell(Listener::onFailure);
    return settle(route, Verdict.ofFailure(this, failure, stayed), confirmed -> {});
  }

  /** Frees the keys, unless they have been settled. Its stage never fails. */
  final CompletableFuture<Boolean> refuse(Route route) {
    return ended.getAndSet(true)
        ? completedFuture(false)
        : settle(route, Verdict.REFUSED, confirmed -> {});
  }

  /** Says which thread is inside the action, or null once none is. */
  final void workOn(@Nullable Thread thread) {
    for (Answer.Won key : keys) {
      if (key instanceof Hold hold) {
        hold.worker = thread;
      }
    }
  }

  /** Does a job for each key, and gives whether all of them said yes. */
  static <K> CompletableFuture<Boolean> all(
      Route route, List<K> keys, BiFunction<Route, K, CompletableFuture<Boolean>> job) {
    List<CompletableFuture<Boolean>> jobs = route.each(keys, job);
    return jobs.size() == 1
        ? jobs.get(0)
        : CompletableFuture.allOf(jobs.toArray(CompletableFuture<?>[]::new))
            .thenApply(done -> jobs.stream().allMatch(CompletableFuture::join));
  }

  /**
   * Returns whether there is a transaction. A manager that fails must not hide the action's end.
   */
  final boolean follow(Consumer<End> afterEnd, Runnable beforeCommit) {
    boolean open = false;
    try {
      open = transactions.afterEnd(afterEnd);
      if (open) {
        transactions.beforeCommit(beforeCommit);
      }
    } catch (Throwable e) {
      Log.warn("Could not follow the transaction of " + this, e);
    }
    return open;
  }

  @Override
  public final String toString() {
    return keys.get(0).register() + (keys.size() == 1 ? "" : " and " + (keys.size() - 1) + " more");
  }

  private void tell(BiConsumer<Listener, Key> event) {
    if (store.events.isHeard()) {
      keys.forEach(
          won -> store.events.publish(listener -> event.accept(listener, won.register().key)));
    }
  }
}
