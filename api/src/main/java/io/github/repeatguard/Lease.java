package io.github.repeatguard;

import io.github.repeatguard.Scheduler.Work;
import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's right to a key, and its renewal. A lease counts from when its acquire or renewal was
 * sent, so it always passes here before it does in the store. Once lost, it stays lost.
 */
final class Lease {
  private enum State {
    HELD,
    LOST,
    ENDED
  }

  final Store.Slot slot;
  final Entry entry;
  private final Engine engine;
  private final Duration ttl;
  private final long nanos;
  private final long renewUntil;

  // Guarded by this.
  private State state = State.HELD;
  private long expiresAt;
  private long renewAt;
  private @Nullable Future<?> timer;
  private @Nullable List<Runnable> onLost;

  Lease(Engine engine, Store.Slot slot, Entry entry, Policy policy, long sentAt) {
    this.engine = engine;
    this.slot = slot;
    this.entry = entry;
    this.ttl = policy.lease();
    this.nanos = ttl.toNanos();
    this.renewUntil = sentAt + policy.maxHold().map(Duration::toNanos).orElse(Long.MAX_VALUE / 2);
    this.expiresAt = sentAt + nanos;
    this.renewAt = sentAt + nanos / 3;
  }

  synchronized long renewAt() {
    return renewAt;
  }

  synchronized boolean isHeld() {
    if (state == State.HELD && engine.scheduler.nanoTime() - expiresAt >= 0) {
      lose("it was not renewed in time");
    }
    return state == State.HELD;
  }

  /** Returns whether it is held, or has time left while its key is being settled. */
  synchronized boolean isLive() {
    return state == State.ENDED ? engine.scheduler.nanoTime() - expiresAt < 0 : isHeld();
  }

  /** Stops renewal for good, and returns whether the lease was live until now. */
  synchronized boolean end() {
    boolean held = isHeld();
    if (held) {
      stop(State.ENDED);
    }
    return held;
  }

  synchronized void lose(String reason) {
    if (state != State.HELD) {
      return;
    }
    List<Runnable> callbacks = onLost == null ? List.of() : onLost;
    stop(State.LOST);
    engine.leases.remove(this);
    engine.events.publish(listener -> listener.onLeaseLost(slot.key));
    callbacks.forEach(this::call);
    // A log handler may block, and this may be the timer's thread.
    call(() -> Log.warn("Lost the lease on " + slot.key + ", so a repeat may run: " + reason));
  }

  synchronized void onLost(Runnable callback) {
    if (isHeld()) {
      if (onLost == null) {
        onLost = new ArrayList<>(1);
      }
      onLost.add(callback);
    } else if (state == State.LOST) {
      call(callback);
    }
  }

  /** Gives this lease a timer of its own, unless it has one. */
  synchronized void watch() {
    if (timer == null && isHeld()) {
      setTimer(engine.scheduler.nanoTime());
    }
  }

  private void setTimer(long now) {
    boolean renewsFirst = renewAt - renewUntil < 0 && renewAt - expiresAt < 0;
    timer = engine.scheduler.schedule(this::tick, (renewsFirst ? renewAt : expiresAt) - now);
  }

  private void tick() {
    long now = engine.scheduler.nanoTime();
    boolean due;
    synchronized (this) {
      if (!isHeld()) {
        return;
      }
      due = now - renewAt >= 0;
      if (due) {
        // The next try does not wait for this one to fail: a silent store never says so in time.
        renewAt = now + nanos / 8;
      }
      setTimer(now);
    }
    if (due && now - renewUntil < 0) {
      slot.renew(entry, ttl, this::isHeld, renewed -> answered(now, renewed));
    }
  }

  private synchronized void answered(long sentAt, boolean renewed) {
    if (!renewed) {
      lose("the store refused its renewal");
    } else if (isHeld() && sentAt + nanos - expiresAt > 0) {
      expiresAt = sentAt + nanos;
      renewAt = sentAt + nanos / 3;
    }
  }

  private void stop(State last) {
    state = last;
    onLost = null;
    if (timer != null) {
      timer.cancel(false);
    }
  }

  private void call(Runnable callback) {
    engine.scheduler.execute(Work.CALLBACK, () -> Log.shielded("An onLost callback", callback));
  }
}
