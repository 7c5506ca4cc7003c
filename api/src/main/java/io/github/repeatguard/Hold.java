package io.github.repeatguard;

import io.github.repeatguard.Stored.State;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;

/** A key from when it is acquired until its success is recorded or it is freed. */
final class Hold implements Found {
  /** A write that fails this often on a store that answers reads is too large for that store. */
  private static final int TRIES_WITH_RESULT = 4;

  final Lease lease;
  private final Engine engine;
  private final Store.Slot slot;
  private final Policy policy;
  private final Runnable undo;

  /** Touched by one try of the completion at a time. */
  private int writes;

  private Hold(Engine engine, Lease lease, Policy policy, Runnable undo) {
    this.engine = engine;
    this.lease = lease;
    this.slot = lease.slot;
    this.policy = policy;
    this.undo = undo;
  }

  /** Tries once for a key. It never gives a hold whose lease has already passed. */
  static Found acquire(Engine engine, Store.Slot slot, Gate gate, Policy policy) {
    Lease local = engine.leases.live(slot);
    return local != null
        ? slot.decode(local.entry)
        : engine.flights.joinOrAsk(slot, () -> ask(engine, slot, gate, policy));
  }

  private static Found ask(Engine engine, Store.Slot slot, Gate gate, Policy policy) {
    long leaseNanos = policy.lease().toNanos();
    for (int tries = 0; tries < 2; tries++) {
      String token = engine.store.newToken();
      Entry running = new Entry(token, slot.value(State.RUNNING, Stored.NOTHING).encode());
      long sentAt = engine.scheduler.nanoTime();
      try {
        Entry live = gate.take(slot, running, policy.lease());
        if (!live.token().equals(token)) {
          return slot.decode(live);
        }
        if (engine.scheduler.nanoTime() - sentAt < leaseNanos) {
          Lease lease = new Lease(engine, slot, running, policy, sentAt);
          engine.leases.add(lease);
          return new Hold(engine, lease, policy, gate.undo(slot, token));
        }
        gate.undo(slot, token).run();
      } catch (Stored.UnreadableException e) {
        throw e;
      } catch (StoreException e) {
        // The write may have arrived although its answer did not.
        engine.retries.release(gate.undo(slot, token), leaseNanos);
        throw e;
      }
    }
    throw new StoreException(
        "The store twice took longer than the lease of "
            + policy.lease().toMillis()
            + " ms to grant "
            + slot.key
            + ", so nothing ran. Check the store, or set a longer lease.");
  }

  Duration window() {
    return slot.key.byId() ? policy.idWindow() : policy.contentWindow();
  }

  /** Records the success, and returns whether it is confirmed. Never throws. */
  boolean complete(State state, byte[] result) {
    Duration window = window();
    if (window.isZero()) {
      return free();
    }
    boolean held = lease.end();
    try {
      boolean replaced = record(state, result, window);
      settled();
      return held && replaced;
    } catch (Throwable e) {
      engine.leases.remove(lease);
      Log.warn("Could not record the success of " + slot.key + "; trying again", e);
      long matters = Math.max(window.toNanos(), policy.lease().toNanos());
      Runnable again =
          () -> {
            if (result.length > 0) {
              var unused = slot.read();
            }
            boolean whole = result.length == 0 || ++writes < TRIES_WITH_RESULT;
            record(whole ? state : State.DONE, whole ? result : Stored.NOTHING, window);
          };
      engine.retries.complete(again, matters, this::settled);
      return false;
    }
  }

  /** Frees the key, and returns whether the lease was live until now. Never throws. */
  boolean free() {
    boolean held = lease.end();
    try {
      undo.run();
    } catch (Throwable e) {
      Log.warn("Could not free " + slot.key + "; trying again", e);
      engine.retries.release(undo, policy.lease().toNanos());
    }
    settled();
    return held;
  }

  private boolean record(State state, byte[] result, Duration window) {
    String token = lease.entry.token();
    // Under a token of its own, the done entry is safe from a renewal that arrives late.
    Entry done = new Entry(Tokens.done(token), slot.value(state, result).encode());
    if (slot.replace(token, done, window)) {
      return true;
    }
    // The lease has passed. If nobody took the key meanwhile, it can still be marked.
    var unused = slot.acquire(done, window);
    return false;
  }

  private void settled() {
    engine.leases.remove(lease);
    engine.waiters.wake(slot.key);
    engine.leave();
  }
}
