package io.github.repeatguard.internal.claim;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.store.Doubt;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.internal.store.Tokens;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.JoinableLockProvider;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Works out what somebody else's entry means. A pending or linked entry outlives its holder, so it
 * is read together with the holder's lease entry and commit entry. No clock of a client is asked.
 */
final class EntryReader {
  private static final Duration BRIEFLY = Duration.ofSeconds(1);
  private static final String ROLLED_BACK = "rolledback";

  private final Store store;

  EntryReader(Store store) {
    this.store = store;
  }

  /**
   * Gives the entry's meaning, or nothing if the key has moved on and must be asked for again.
   *
   * @param connection the reader's own transaction, which may be the holder's
   */
  CompletableFuture<Optional<Answer.Taken>> meaningOf(
      Route route, @Nullable Route connection, Register register, Entry entry) {
    if (entry.equals(JoinableLockProvider.UNCOMMITTED)) {
      return completedFuture(Optional.of(Answer.Taken.running(register)));
    }
    String token = entry.token();
    Stored value = register.decode(entry);
    if (value.state != State.PENDING && value.state != State.LINKED) {
      return completedFuture(Optional.of(new Answer.Taken(value, token)));
    }
    CompletableFuture<Optional<Entry>> lease =
        Tokens.isSettled(token)
            ? completedFuture(Optional.empty())
            : store.leaseOf(register.key, token).read(route);
    return lease
        .thenCompose(
            live ->
                live.isPresent()
                    ? completedFuture(Ending.RUNNING)
                    : endingOf(route, connection, register, token, value))
        .thenCompose(ending -> confirm(route, register, token, value, ending));
  }

  /** Gives a doubt if a tenant's id is recorded with no tenant, and not yet with its own. */
  CompletableFuture<Optional<Answer.Taken>> doubtOfTenant(Route route, Register register) {
    Key shared = register.withoutTenant();
    if (shared == null) {
      return completedFuture(Optional.empty());
    }
    Answer.Taken doubt =
        new Answer.Taken(register.value(Ending.inDoubt(Doubt.NO_TENANT), Duration.ZERO), null);
    return store
        .register(shared)
        .read(route)
        .thenCompose(
            found ->
                found.isEmpty()
                    ? completedFuture(Optional.empty())
                    : register
                        .read(route)
                        .thenApply(own -> Optional.of(doubt).filter(any -> own.isEmpty())));
  }

  private CompletableFuture<Ending> endingOf(
      Route route, @Nullable Route connection, Register register, String token, Stored value) {
    if (value.state == State.PENDING) {
      return completedFuture(new Ending(State.IN_DOUBT, value.result()));
    }
    Register commit = store.commitOf(register.key, token);
    CompletableFuture<Optional<Entry>> own =
        connection == null ? completedFuture(Optional.empty()) : commit.read(connection);
    // An acquire tells an open transaction from one that has ended, which a read cannot.
    return own.thenCompose(
            found ->
                found.isPresent()
                    ? completedFuture(found.get())
                    : commit.acquire(
                        route, commit.entry(ROLLED_BACK, State.DONE, Stored.NOTHING), BRIEFLY))
        .thenApply(
            found ->
                found.equals(JoinableLockProvider.UNCOMMITTED)
                    ? Ending.RUNNING
                    : value.branch(register.name, !found.token().equals(ROLLED_BACK)));
  }

  private static CompletableFuture<Optional<Answer.Taken>> confirm(
      Route route, Register register, String token, Stored value, Ending ending) {
    if (ending.isFree()) {
      return register.release(route, token).thenApply(released -> Optional.empty());
    }
    Answer.Taken taken = new Answer.Taken(value.as(ending), token);
    if (ending.state() != State.IN_DOUBT) {
      return completedFuture(Optional.of(taken));
    }
    // The holder may have settled the key, and let its other entries go, since it was read.
    return register
        .read(route)
        .thenApply(live -> live.filter(entry -> entry.token().equals(token)).map(same -> taken));
  }
}
