package io.github.repeatguard.internal.claim;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.store.Tokens;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The one owner of a claim's state, from the acquire that won until the key is settled. It runs no
 * user code, and blocks only where its caller hands it the direct route.
 *
 * <p>A lease counts from when its acquire or renewal was sent, so it always passes here before it
 * does in the store. Once lost, it stays lost.
 */
public final class Hold implements Answer {
  /** A write that fails this often on a store that answers reads is too large for that store. */
  private static final int TRIES_WITH_RESULT = 4;

  /** Hears how a hold ends. */
  interface Owner {
    /** Duplicates must ask the store from now on. */
    void forget(Hold hold);

    /** The store has the hold's ending, or it no longer matters. */
    void settled(Hold hold);
  }

  private enum Phase {
    HELD,
    LOST,
    SETTLING
  }

  public final Register register;
  final Entry entry;
  private final Store store;
  private final Retries retries;
  private final Owner owner;
  private final Gate gate;
  private final Duration lease;
  private final Duration window;
  private final long renewUntil;

  /** The thread that is running the action, if it is known. */
  public volatile @Nullable Thread worker;

  // Guarded by this.
  private Phase phase = Phase.HELD;
  private long expiresAt;
  private long renewAt;
  private @Nullable Future<?> timer;
  private @Nullable List<Runnable> onLost;
  private long fencingToken;

  Hold(Store store, Retries retries, Owner owner, Bid bid, Entry entry, long sentAt) {
    this.store = store;
    this.retries = retries;
    this.owner = owner;
    this.register = bid.register();
    this.gate = bid.gate();
    this.entry = entry;
    this.lease = bid.policy().lease();
    this.window = register.window(bid.policy());
    this.renewUntil =
        sentAt + bid.policy().maxHold().map(Duration::toNanos).orElse(Long.MAX_VALUE / 2);
    extend(sentAt);
  }

  public synchronized boolean isHeld() {
    if (phase == Phase.HELD && now() - expiresAt >= 0) {
      lose("it was not renewed in time");
    }
    return phase == Phase.HELD;
  }

  /** Returns whether it is held, or has time left while its key is being settled. */
  synchronized boolean isLive() {
    return phase == Phase.SETTLING ? now() - expiresAt < 0 : isHeld();
  }

  public synchronized void onLost(Runnable callback) {
    if (isHeld()) {
      if (onLost == null) {
        onLost = new ArrayList<>(1);
      }
      onLost.add(callback);
    } else if (phase == Phase.LOST) {
      callBack(callback);
    }
  }

  synchronized void lose(String reason) {
    if (phase == Phase.HELD) {
      List<Runnable> callbacks = onLost == null ? List.of() : onLost;
      stopRenewing(Phase.LOST);
      owner.forget(this);
      store.events.publish(listener -> listener.onLeaseLost(register.key));
      callbacks.forEach(this::callBack);
      // A log handler may block, and this may be the timer's thread.
      callBack(
          () -> Log.warn("Lost the lease on " + register.key + ", so a repeat may run: " + reason));
    }
  }

  /** Keeps the first token that it is offered, and returns the one that it has, or else zero. */
  synchronized long fencingToken(long offered) {
    if (fencingToken == 0) {
      fencingToken = offered;
    }
    return fencingToken;
  }

  /**
   * Ends the claim; its one caller does so once. The stage says whether the key was held throughout
   * and the store has the ending. It never fails: a write that does is repeated in the background.
   */
  public CompletableFuture<Boolean> settle(Route route, Ending ending) {
    boolean held;
    synchronized (this) {
      held = isHeld();
      if (held) {
        stopRenewing(Phase.SETTLING);
      }
    }
    if (ending.state() == null || window.isZero()) {
      return free(route).handle((answer, failure) -> freed(held, failure));
    }
    return record(route, ending)
        .handle(
            (replaced, failure) -> {
              if (failure != null) {
                recordLater(ending, failure);
                return false;
              }
              owner.settled(this);
              return held && replaced;
            });
  }

  private CompletableFuture<?> free(Route route) {
    return gate.undo(route, register, entry.token());
  }

  private boolean freed(boolean held, @Nullable Throwable failure) {
    if (failure != null) {
      warn("Could not free " + register.key + "; trying again", failure);
      retries.release(this::free, lease);
    }
    owner.settled(this);
    return held;
  }

  private CompletableFuture<Boolean> record(Route route, Ending ending) {
    // Under a token of its own, the done entry is safe from a renewal that arrives late.
    Entry done =
        register.entry(Tokens.done(entry.token()), requireNonNull(ending.state()), ending.result());
    return register
        .replace(route, entry.token(), done, window)
        .thenCompose(
            replaced ->
                replaced
                    ? completedFuture(true)
                    // The lease has passed. If nobody took the key meanwhile, it can be marked.
                    : register.acquire(route, done, window).thenApply(live -> false));
  }

  private void recordLater(Ending ending, Throwable failure) {
    owner.forget(this);
    warn("Could not record the success of " + register.key + "; trying again", failure);
    AtomicInteger tries = new AtomicInteger();
    retries.complete(
        route ->
            ending.result().length == 0
                ? record(route, ending)
                : register
                    .read(route)
                    .thenCompose(
                        answered ->
                            record(
                                route,
                                tries.incrementAndGet() < TRIES_WITH_RESULT
                                    ? ending
                                    : Ending.DONE)),
        window.compareTo(lease) > 0 ? window : lease,
        () -> owner.settled(this));
  }

  synchronized long renewAt() {
    return renewAt;
  }

  /** Gives this hold a timer of its own, unless it has one. */
  synchronized void startRenewing() {
    if (timer == null && isHeld()) {
      setTimer(now());
    }
  }

  private void setTimer(long now) {
    boolean renewsFirst = renewAt - renewUntil < 0 && renewAt - expiresAt < 0;
    timer = store.scheduler.schedule(this::tick, (renewsFirst ? renewAt : expiresAt) - now);
  }

  private void tick() {
    long now = now();
    boolean due;
    synchronized (this) {
      if (!isHeld()) {
        return;
      }
      due = now - renewAt >= 0;
      if (due) {
        // The next try does not wait for this one to fail: a silent store never says so in time.
        renewAt = now + lease.toNanos() / 8;
      }
      setTimer(now);
    }
    if (due && now - renewUntil < 0) {
      var unused =
          register
              .replace(store.background(Work.RENEWAL, this::isHeld), entry.token(), entry, lease)
              .thenAccept(renewed -> renewed(now, renewed));
    }
  }

  private synchronized void renewed(long sentAt, boolean renewed) {
    if (!renewed) {
      lose("the store refused its renewal");
    } else if (isHeld() && sentAt + lease.toNanos() - expiresAt > 0) {
      extend(sentAt);
    }
  }

  private void extend(long sentAt) {
    expiresAt = sentAt + lease.toNanos();
    renewAt = sentAt + lease.toNanos() / 3;
  }

  private void stopRenewing(Phase next) {
    phase = next;
    onLost = null;
    if (timer != null) {
      timer.cancel(false);
    }
  }

  private long now() {
    return store.scheduler.nanoTime();
  }

  private void warn(String message, Throwable failure) {
    callBack(() -> Log.warn(message, Stages.unwrap(failure)));
  }

  private void callBack(Runnable callback) {
    store.scheduler.execute(Work.CALLBACK, () -> Log.shielded("An onLost callback", callback));
  }
}
