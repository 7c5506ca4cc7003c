package io.github.repeatguard;

import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What a guard and all its views share, and the way in for every call. */
final class Engine {
  private static final long FLUSH_NANOS = TimeUnit.SECONDS.toNanos(1);

  final Store store;
  final Events events;
  final Transactions transactions;
  final Scheduler scheduler;
  final Leases leases;
  final Flights flights;
  final Waiters waiters;
  final Retries retries;

  /** Calls that have begun and whose keys are not yet settled. */
  private final AtomicInteger running = new AtomicInteger();

  private final AtomicBoolean closed = new AtomicBoolean();
  private final CompletableFuture<Boolean> drained = new CompletableFuture<>();

  Engine(Store store, Events events, Transactions transactions, Scheduler scheduler) {
    this.store = store;
    this.events = events;
    this.transactions = transactions;
    this.scheduler = scheduler;
    this.leases = new Leases(scheduler);
    this.flights = new Flights(scheduler);
    this.waiters = new Waiters(scheduler);
    this.retries = new Retries(scheduler);
  }

  /** Returns a {@link HeldClaim} or a repeat. */
  <T extends @Nullable Object> Attempt<T> attempt(
      Key key, Gate gate, Policy policy, @Nullable Codec<T> codec) {
    Store.Slot slot = store.slot(key);
    Found found = null;
    running.incrementAndGet();
    try {
      checkOpen();
      long wait = policy.waitUpTo().toNanos();
      found =
          wait == 0
              ? Hold.acquire(this, slot, gate, policy)
              : waiters.await(key, wait, () -> Hold.acquire(this, slot, gate, policy));
    } catch (StoreException e) {
      if (!policy.runOnStoreFailure()
          || e instanceof io.github.repeatguard.spi.UnreadableEntryException) {
        throw e;
      }
      Log.warn("Running " + key + " unguarded: " + e.getMessage());
      return new HeldClaim<>(this, key, null, policy, null);
    } finally {
      if (!(found instanceof Hold)) {
        leave();
      }
    }
    if (found instanceof Hold hold) {
      return new HeldClaim<>(this, key, hold, policy, codec);
    }
    Outcome.Repeat<T> repeat =
        found instanceof Stored entry
            ? Results.repeatOf(key, entry, codec)
            : new Outcome.InProgress<>();
    report(key, repeat);
    return repeat;
  }

  void report(Key key, Outcome<?> outcome) {
    events.publish(listener -> listener.onOutcome(key, outcome));
  }

  void leave() {
    if (running.decrementAndGet() == 0 && closed.get()) {
      drained.complete(true);
    }
  }

  void checkOpen() {
    if (closed.get()) {
      throw new IllegalStateException("This RepeatGuard is closed");
    }
  }

  void close(Duration grace) {
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    waiters.close();
    try {
      if (running.get() > 0) {
        scheduler.await(drained, grace.toNanos());
      }
      events.flush(FLUSH_NANOS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    leases.loseAll("the guard was closed");
    scheduler.close();
    store.close();
  }
}
