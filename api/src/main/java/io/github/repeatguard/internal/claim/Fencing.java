package io.github.repeatguard.internal.claim;

import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.internal.store.Tokens;
import io.github.repeatguard.internal.text.Durations;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.Entry;
import java.util.Optional;

/**
 * Gives each later holder of a key a larger number. All keys share 256 counters, so the store does
 * not grow. A counter never falls below the time, so it also rises after the store has lost it.
 */
public final class Fencing {
  private Fencing() {}

  /** Returns the hold's token. The first call waits for the store. */
  public static long tokenOf(Store store, Hold hold) {
    checkHeld(hold);
    long known = hold.fencingToken(0);
    if (known != 0) {
      return known;
    }
    String name = hold.register().name;
    long count =
        raise(
            store,
            store.register(hold.register().key, "fence:" + name.substring(name.length() - 2)),
            hold);
    // A later holder acquires after this read, and so raises the counter after this one did.
    Optional<Entry> live = Stages.join(hold.register().read(store.blocking));
    if (live.isEmpty() || !Tokens.holderOf(live.get().token()).equals(hold.entry.token())) {
      hold.lose("the store no longer has its entry");
    }
    checkHeld(hold);
    return hold.fencingToken(count);
  }

  private static void checkHeld(Hold hold) {
    if (!hold.isHeld()) {
      throw new IllegalStateException(
          "The lease on "
              + hold.register().key
              + " is lost or has ended, so it has no fencing token");
    }
  }

  private static long raise(Store store, Register counter, Hold hold) {
    while (true) {
      checkHeld(hold);
      long now = store.scheduler.epochMicros();
      Entry first = entry(store, now);
      Entry live = Stages.join(counter.acquire(store.blocking, first, Durations.LONGEST));
      if (live.token().equals(first.token())) {
        return now;
      }
      long next = Math.max(counter.decode(live).micros + 1, now);
      if (Stages.join(
          counter.replace(store.blocking, live.token(), entry(store, next), Durations.LONGEST))) {
        return next;
      }
    }
  }

  private static Entry entry(Store store, long count) {
    Stored value = new Stored(State.COUNTER, count, Stored.NOTHING, null, Stored.NOTHING);
    return new Entry(store.newToken(), value.encode());
  }
}
