package io.github.repeatguard.internal.claim;

import io.github.repeatguard.Key;
import io.github.repeatguard.Policy;
import io.github.repeatguard.Status;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.internal.store.Tokens;
import io.github.repeatguard.internal.text.Durations;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** What an operator does to a key that is not theirs. These calls wait for the store. */
public final class Operator {
  /** A holder leaves a few entries, and late copies of its writes a few more. */
  private static final int MAX_TRIES = 20;

  private final Store store;
  private final Holds holds;
  private final EntryReader reader;

  public Operator(Store store, Holds holds) {
    this.store = store;
    this.holds = holds;
    this.reader = new EntryReader(store);
  }

  public Optional<Entry> read(Register register) {
    holds.checkOpen();
    return Stages.join(register.read(store.blocking));
  }

  public Optional<Status> inspect(Register register) {
    holds.checkOpen();
    if (store.isUncommitted(register)) {
      return Optional.of(
          new Status(Status.State.RUNNING, instant(store.scheduler.epochMicros()), ""));
    }
    return find(register)
        .map(Answer.Taken::value)
        .map(value -> new Status(stateOf(value), instant(value.micros), value.host()));
  }

  /** Replaces a doubt with a success that has no result, and returns whether there was one. */
  public boolean markDone(Register register, Policy policy) {
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      Answer.Taken found = find(register).orElse(null);
      if (found == null || found.value().state != State.IN_DOUBT) {
        return false;
      }
      Stored doubt = found.value();
      Duration window =
          Durations.asTtl(doubt.window.isZero() ? register.window(policy) : doubt.window);
      Entry done =
          new Entry(
              store.newToken(), doubt.as(Ending.DONE).at(store.scheduler.epochMicros()).encode());
      String token = found.token();
      if (token == null
          ? Stages.join(register.acquire(store.blocking, done, window)).equals(done)
          : Stages.join(register.replace(store.blocking, token, done, window))) {
        holds.waiters.wake(register.key);
        return true;
      }
    }
    throw keeps(register);
  }

  public boolean forceRelease(Register register) {
    holds.checkOpen();
    refuseUncommitted(register);
    Entry found = read(register).orElse(null);
    if (found == null) {
      Key shared = register.withoutTenant();
      return shared != null && forceRelease(store.register(shared));
    }
    // An entry in an unknown format is left alone.
    if (register.decode(found).state == State.LINKED) {
      refuseUncommitted(store.commitOf(register.key, found.token()));
    }
    String holder = Tokens.holderOf(found.token());
    Hold local = holds.live(register);
    if (local != null && local.entry.token().equals(holder)) {
      local.lose("it was force-released");
      holds.forget(local); // One that is being settled cannot be lost.
    }
    // The holder may complete at any moment, and its successor must not be touched.
    Optional<String> live = Optional.of(found.token());
    for (int tries = 0; live.isPresent(); tries++) {
      if (tries == MAX_TRIES) {
        throw keeps(register);
      }
      var unused = Stages.join(register.release(store.blocking, live.get()));
      live =
          read(register).map(Entry::token).filter(token -> Tokens.holderOf(token).equals(holder));
    }
    holds.waiters.wake(register.key);
    return true;
  }

  private Optional<Answer.Taken> find(Register register) {
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      Entry live = read(register).orElse(null);
      if (live == null) {
        return Stages.join(reader.doubtOfTenant(store.blocking, register));
      }
      var taken = Stages.join(reader.meaningOf(store.blocking, null, register, live));
      if (taken.isPresent()) {
        return taken;
      }
    }
    throw keeps(register);
  }

  private void refuseUncommitted(Register register) {
    if (store.isUncommitted(register)) {
      throw new StoreException(
          "An open transaction holds "
              + register
              + ", so only the database can free it. End that transaction or its session.");
    }
  }

  private static Status.State stateOf(Stored value) {
    return switch (value.state) {
      case RUNNING -> Status.State.RUNNING;
      case IN_DOUBT -> Status.State.IN_DOUBT;
      default -> Status.State.DONE;
    };
  }

  private static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  private static StoreException keeps(Register register) {
    return new StoreException(
        "The store keeps "
            + register
            + " although it was released or replaced; run the TCK on its provider");
  }
}
