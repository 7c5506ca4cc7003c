package io.github.repeatguard;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The live leases of one guard. Most end long before their first renewal, so they get no timer when
 * they start. One shared timer comes by in time, and gives one to each lease that is still here.
 */
final class Leases {
  private record Round(long due) {}

  private final ConcurrentHashMap<String, Lease> byName = new ConcurrentHashMap<>();
  private final Scheduler scheduler;

  /** When the next round is due, or null if none is scheduled. */
  private final AtomicReference<@Nullable Round> nextRound = new AtomicReference<>();

  Leases(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  void add(Lease lease) {
    Lease displaced = byName.put(lease.slot.name, lease);
    if (displaced != null) {
      displaced.watch(); // only the store can say which of the two has lost
    }
    // A round clears nextRound before it looks, so either it sees this lease or this sees no round.
    long due = lease.renewAt();
    Round planned;
    while ((planned = nextRound.get()) == null || due - planned.due() < 0) {
      if (nextRound.compareAndSet(planned, new Round(due))) {
        var unused = scheduler.schedule(this::round, due - scheduler.nanoTime());
        return;
      }
    }
  }

  void remove(Lease lease) {
    byName.remove(lease.slot.name, lease);
  }

  @Nullable Lease live(Store.Slot slot) {
    Lease lease = byName.get(slot.name);
    return lease != null && lease.isLive() ? lease : null;
  }

  void loseAll(String reason) {
    byName.values().forEach(lease -> lease.lose(reason));
  }

  private void round() {
    nextRound.set(null);
    byName.values().forEach(Lease::watch);
  }
}
