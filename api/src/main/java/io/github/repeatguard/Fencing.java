package io.github.repeatguard;

import io.github.repeatguard.Stored.State;
import io.github.repeatguard.spi.Entry;

/**
 * Gives each later holder of a key a larger number. All keys share 256 counters, so the store does
 * not grow. A counter never falls below the time, so it also rises after the store has lost it.
 */
final class Fencing {
  private Fencing() {}

  static long tokenFor(Engine engine, Lease lease) {
    String name = lease.slot.name;
    Store.Slot counter =
        engine.store.slot(lease.slot.key, "fence:" + name.substring(name.length() - 2));
    long count = raise(engine, counter, lease);
    // A later holder acquires after this read, and so raises the counter after this one did.
    String token = lease.entry.token();
    if (lease.slot.read().filter(live -> live.token().equals(token)).isEmpty()) {
      lease.lose("the store no longer has its entry");
    }
    checkHeld(lease);
    return count;
  }

  static void checkHeld(Lease lease) {
    if (!lease.isHeld()) {
      throw new IllegalStateException(
          "The lease on " + lease.slot.key + " is lost or has ended, so it has no fencing token");
    }
  }

  private static long raise(Engine engine, Store.Slot counter, Lease lease) {
    while (true) {
      checkHeld(lease);
      long now = engine.scheduler.epochMicros();
      Entry first = entry(engine, now);
      Entry live = counter.acquire(first, Policy.LONGEST);
      if (live.token().equals(first.token())) {
        return now;
      }
      long next = Math.max(counter.decode(live).micros + 1, now);
      if (counter.replace(live.token(), entry(engine, next), Policy.LONGEST)) {
        return next;
      }
    }
  }

  private static Entry entry(Engine engine, long count) {
    Stored value = new Stored(State.COUNTER, count, Stored.NOTHING, null, Stored.NOTHING);
    return new Entry(engine.store.newToken(), value.encode());
  }
}
