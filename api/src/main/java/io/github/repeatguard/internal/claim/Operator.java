package io.github.repeatguard.internal.claim;

import io.github.repeatguard.Status;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.internal.store.Tokens;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** What an operator does to a key that is not theirs. These calls wait for the store. */
public final class Operator {
  /** A holder leaves two entries, and late copies of its writes a few more. */
  private static final int MAX_RELEASES = 20;

  private final Store store;
  private final Holds holds;

  public Operator(Store store, Holds holds) {
    this.store = store;
    this.holds = holds;
  }

  public Optional<Entry> read(Register register) {
    holds.checkOpen();
    return Stages.join(register.read(store.direct));
  }

  public Optional<Status> inspect(Register register) {
    return read(register)
        .map(register::decode)
        .map(
            value ->
                new Status(
                    value.state == State.RUNNING,
                    Instant.EPOCH.plus(value.micros, ChronoUnit.MICROS),
                    value.host()));
  }

  public boolean forceRelease(Register register) {
    Entry found = read(register).orElse(null);
    if (found == null) {
      return false;
    }
    var unused = register.decode(found); // an entry in an unknown format is left alone
    String holder = found.token();
    Hold local = holds.live(register);
    if (local != null && Tokens.isSameHolder(local.entry.token(), holder)) {
      local.lose("it was force-released");
      holds.forget(local); // One that is being settled cannot be lost.
    }
    // The holder may complete at any moment, and its successor must not be touched.
    Optional<String> live = Optional.of(holder);
    for (int tries = 0; live.isPresent(); tries++) {
      if (tries == MAX_RELEASES) {
        throw new StoreException(
            "The store keeps "
                + register.key
                + " although it was released; run the TCK on its provider");
      }
      var unusedAnswer = Stages.join(register.release(store.direct, live.get()));
      live = read(register).map(Entry::token).filter(token -> Tokens.isSameHolder(holder, token));
    }
    holds.waiters.wake(register.key);
    return true;
  }
}
