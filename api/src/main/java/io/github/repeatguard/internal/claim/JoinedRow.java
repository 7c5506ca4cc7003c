package io.github.repeatguard.internal.claim;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.internal.text.Durations;
import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A key that is held by writing its entry in the caller's transaction. It needs no lease, since the
 * database holds it. Its methods wait for the caller's connection, on the caller's thread.
 */
public final class JoinedRow implements Answer.Won {
  private static final Duration LONGEST_MARGIN = Duration.ofSeconds(10);

  private final Register register;
  private final Scheduler scheduler;
  private final Retries retries;
  private final Runnable ended;
  private final Duration window;
  private final Duration lease;
  private final String token;

  private Ending wanted;
  private @Nullable Ending written;
  private long writtenAt;

  JoinedRow(Scheduler scheduler, Retries retries, Bid bid, String token, Runnable ended) {
    this.register = bid.register();
    this.scheduler = scheduler;
    this.retries = retries;
    this.ended = ended;
    this.window = register.window(bid.policy());
    this.lease = bid.policy().lease();
    this.token = token;
    this.wanted = requireNonNull(bid.row());
  }

  @Override
  public Register register() {
    return register;
  }

  /** Tries to write the first entry, and gives the live entry afterwards. */
  CompletableFuture<Entry> insert(Route route) {
    written = wanted;
    writtenAt = scheduler.nanoTime();
    return register.acquire(route, register.entry(token, wanted, window), ttl());
  }

  /** Writes the ending. The stage fails if the connection does. */
  @Override
  public CompletableFuture<Boolean> settle(Route route, Ending ending) {
    wanted = ending;
    ended.run();
    return refresh(route);
  }

  /** Writes the ending again if the last try failed, or so that its window counts from now. */
  public CompletableFuture<Boolean> refresh(Route route) {
    Ending ending = wanted;
    long now = scheduler.nanoTime();
    boolean fresh = ending.isFree() || window.isZero() || now - writtenAt < margin().toNanos() / 2;
    if (ending.equals(written) && fresh) {
      return completedFuture(true);
    }
    // When the action's own statement has failed, this one fails too, and the store is not to
    // blame.
    Register row =
        ending.state() == State.IN_DOUBT || ending.isFree() ? register.unreported() : register;
    return write(route, row, ending, ttl())
        .thenApply(
            applied -> {
              written = ending;
              writtenAt = now;
              return applied;
            });
  }

  /** Changes the ending from outside, once the transaction has committed, if that is soon. */
  public void amend(Ending ending) {
    if (!window.isZero()) {
      retries.complete(
          route ->
              write(route, register, ending, window)
                  .thenCompose(
                      applied ->
                          applied
                              ? completedFuture(true)
                              : failedFuture(new StoreException("not committed yet"))),
          lease,
          () -> {});
    }
  }

  private CompletableFuture<Boolean> write(Route route, Register row, Ending ending, Duration ttl) {
    return ending.isFree()
        ? row.release(route, token)
        : row.replace(route, token, row.entry(token, ending, window), ttl);
  }

  /** A little longer than the window, so that a quick action needs no second write. */
  private Duration ttl() {
    return Durations.asTtl(window.plus(margin()));
  }

  private Duration margin() {
    return Duration.ofNanos(Math.min(window.toNanos() / 20, LONGEST_MARGIN.toNanos()));
  }
}
