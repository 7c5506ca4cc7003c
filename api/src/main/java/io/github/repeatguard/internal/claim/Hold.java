package io.github.repeatguard.internal.claim;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.internal.claim.EntryWriter.Written;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.internal.store.Tokens;
import io.github.repeatguard.internal.text.Durations;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The one owner of a claim's state, from the acquire that won until the key is settled. It runs no
 * user code, and blocks only where its caller hands it the direct route.
 *
 * <p>A lease counts from when its acquire or renewal was sent, so it always passes here before it
 * does in the store. Once lost, it stays lost.
 */
public final class Hold implements Answer.Won {

  /** A commit entry is written before the action, and must outlive the window that follows it. */
  private static final Duration LONGEST_LINKED_ACTION = Duration.ofDays(1);

  /** Hears how a hold ends. */
  interface Owner {
    /** Duplicates must ask the store from now on. */
    void forget(Hold hold);

    /** The store has the hold's ending, or it no longer matters. */
    void settled(Hold hold);
  }

  private enum Phase {
    HELD,
    LOST,
    SETTLING
  }

  /** The running entry that it began with. */
  final Entry entry;

  private final Register register;
  private final Store store;
  private final Retries retries;
  private final Owner owner;

  private final Duration window;
  private final long renewUntil;

  /** The thread that is running the action, if it is known. */
  public volatile @Nullable Thread worker;

  private volatile boolean linked;

  // Guarded by this.
  private boolean ended;
  private Phase phase = Phase.HELD;
  private Duration lease;
  private long expiresAt;
  private long renewAt;
  private @Nullable Future<?> timer;
  private @Nullable List<Runnable> onLost;
  private long fencingToken;

  private EntryWriter writer;

  /** What its entry says if it vanishes, or null while that entry would just expire. */
  private @Nullable Entry marked;

  private int marks;
  private boolean marking;

  /** The transaction that its ending waits for, and what that is to commit. */
  private @Nullable Object transaction;

  private Ending uncommitted = Ending.RUNNING;

  Hold(
      Store store,
      Retries retries,
      Owner owner,
      Bid bid,
      Entry entry,
      List<String> tokens,
      long sentAt) {
    this.writer = new EntryWriter(bid.register(), bid.gate(), tokens);
    this.store = store;
    this.retries = retries;
    this.owner = owner;
    this.register = bid.register();

    this.entry = entry;
    this.lease = bid.policy().lease();
    this.window = register.window(bid.policy());
    this.renewUntil =
        sentAt + bid.policy().maxHold().map(Duration::toNanos).orElse(Long.MAX_VALUE / 2);
    extend(sentAt);
  }

  @Override
  public Register register() {
    return register;
  }

  /** Writes the commit entry in the caller's transaction, before a linked ending refers to it. */
  public CompletableFuture<Boolean> link(Route connection) {
    linked = true;
    Register commit = store.commitOf(register.key, entry.token());
    Duration ttl = Durations.asTtl(window.plus(LONGEST_LINKED_ACTION));
    return commit
        .acquire(connection, commit.entry(entry.token(), State.DONE, Stored.NOTHING), ttl)
        .thenApply(live -> true);
  }

  /**
   * Says whether the caller's transaction still has the commit entry. It fails if that is doomed.
   */
  public CompletableFuture<Boolean> isLinked(Route connection) {
    return store
        .commitOf(register.key, entry.token())
        .read(connection)
        .thenApply(Optional::isPresent);
  }

  /** Lets later calls in the same transaction see the ending that a commit would give. */
  public synchronized void awaitCommit(@Nullable Object transaction, Ending ending) {
    this.transaction = transaction;
    this.uncommitted = ending;
  }

  /** Returns what a duplicate in this JVM meets. */
  synchronized Stored valueFor(@Nullable Object callersTransaction) {
    Stored running = register.decode(entry);
    return transaction != null && transaction.equals(callersTransaction)
        ? running.as(uncommitted)
        : running;
  }

  public synchronized boolean isHeld() {
    if (phase == Phase.HELD && now() - expiresAt >= 0) {
      lose("it was not renewed in time");
    }
    return phase == Phase.HELD;
  }

  /** Returns whether it is held, or has time left while its key is being settled. */
  synchronized boolean isLive() {
    return phase == Phase.SETTLING ? now() - expiresAt < 0 : isHeld();
  }

  public synchronized void onLost(Runnable callback) {
    if (isHeld()) {
      if (onLost == null) {
        onLost = new ArrayList<>(1);
      }
      onLost.add(callback);
    } else if (phase == Phase.LOST) {
      callBack(callback);
    }
  }

  synchronized void lose(String reason) {
    if (phase == Phase.HELD) {
      List<Runnable> callbacks = onLost == null ? List.of() : onLost;
      stopRenewing(Phase.LOST);
      owner.forget(this);
      store.events.publish(listener -> listener.onLeaseLost(register.key));
      callbacks.forEach(this::callBack);
      // A log handler may block, and this may be the timer's thread.
      callBack(() -> Log.warn("Lost the lease on " + register + ": " + reason));
    }
  }

  /** Keeps the first token that it is offered, and returns the one that it has, or else zero. */
  synchronized long fencingToken(long offered) {
    if (fencingToken == 0) {
      fencingToken = offered;
    }
    return fencingToken;
  }

  /**
   * Makes the entry outlive this holder, with a pending or linked ending. From then on a lease
   * entry of its own tells readers that the holder is alive. The stage is false if another has the
   * key.
   */
  public CompletableFuture<Boolean> mark(Route route, Ending ending) {
    Entry next;
    EntryWriter from;
    boolean first;
    Duration alive;
    synchronized (this) {
      first = marked == null;
      if (ended || (ending.state() == State.PENDING && (!first || window.isZero()))) {
        return completedFuture(true);
      }
      next = register.entry(Tokens.marked(entry.token(), ++marks), forWindow(ending), window);
      from = writer;
      writer = from.alsoFor(next.token());
      alive = from.gate().leaseOnceMarked(lease);
      marking = true;
    }
    long sentAt = now();
    // The lease entry comes first, so that no reader takes a live holder for a dead one.
    return (first ? leaseEntry().acquire(route, entry, alive) : completedFuture(entry))
        .thenCompose(live -> from.write(route, next, Durations.asTtl(alive.plus(window))))
        .thenApply(written -> written != Written.NOT)
        .whenComplete(
            (written, failure) ->
                endMarking(failure == null && written ? next : null, alive, sentAt));
  }

  private synchronized void endMarking(@Nullable Entry written, Duration alive, long sentAt) {
    marking = false;
    if (written != null) {
      boolean first = marked == null;
      marked = written;
      writer = writer.onlyFor(written.token());
      if (first && isHeld() && !alive.equals(lease)) {
        lease = alive;
        extend(sentAt);
        if (timer != null) {
          timer.cancel(false);
        }
        setTimer(now());
      }
    }
  }

  /**
   * Ends the claim; its one caller does so once. The stage never fails: a write that does is
   * repeated in the background.
   */
  @Override
  public CompletableFuture<Boolean> settle(Route route, Ending given) {
    boolean held;
    EntryWriter from;
    Duration matters;
    synchronized (this) {
      held = isHeld();
      if (held) {
        stopRenewing(Phase.SETTLING);
      }
      ended = true;
      transaction = null;
      from = writer;
      // An entry that is or may be marked does not expire with the lease.
      matters = marks > 0 ? lease.plus(window) : lease;
    }
    Ending ending = forWindow(given);
    if (ending.isFree()) {
      return from.free(route)
          .handle(
              (answer, failure) -> {
                if (failure != null) {
                  warn("Could not free " + register + "; trying again", failure);
                  retries.release(from::free, matters);
                }
                owner.settled(this);
                return held;
              });
    }
    // A linked entry must also last through the rest of its transaction, for which it gets a lease.
    Duration ttl = ending.state() == State.LINKED ? Durations.asTtl(window.plus(lease())) : window;
    return from.write(route, lastEntry(ending), ttl)
        .handle(
            (written, failure) -> {
              if (failure != null) {
                owner.forget(this);
                warn("Could not record how " + register + " ended; trying again", failure);
                retries.complete(
                    from.rewriting(ending, this::lastEntry, ttl),
                    window.compareTo(matters) > 0 ? window : matters,
                    () -> owner.settled(this));
                return false;
              }
              if (linked && ending.state() != State.LINKED) {
                // Nothing refers to the commit entry any more. If this fails, it expires.
                var unused =
                    store
                        .commitOf(register.key, entry.token())
                        .release(store.background, entry.token());
              }
              owner.settled(this);
              return held && written == Written.IN_PLACE;
            });
  }

  /** With no window nothing is remembered, but a linked key is held until its transaction ends. */
  private Ending forWindow(Ending ending) {
    if (!window.isZero()) {
      return ending;
    }
    return ending.state() == State.LINKED ? Ending.linked(Ending.FREE, Ending.FREE) : Ending.FREE;
  }

  /** Under a token of its own, the last entry is safe from a renewal that arrives late. */
  private Entry lastEntry(Ending ending) {
    return register.entry(Tokens.done(entry.token()), ending, window);
  }

  private synchronized Duration lease() {
    return lease;
  }

  private Register leaseEntry() {
    return store.leaseOf(register.key, entry.token());
  }

  synchronized long renewAt() {
    return renewAt;
  }

  /** Gives this hold a timer of its own, unless it has one. */
  synchronized void startRenewing() {
    if (timer == null && isHeld()) {
      setTimer(now());
    }
  }

  private void setTimer(long now) {
    boolean renewsFirst = renewAt - renewUntil < 0 && renewAt - expiresAt < 0;
    timer = store.scheduler.schedule(this::tick, (renewsFirst ? renewAt : expiresAt) - now);
  }

  private void tick() {
    long now = now();
    boolean due;
    Entry mark;
    synchronized (this) {
      mark = marked;
      if (!isHeld()) {
        return;
      }
      due = now - renewAt >= 0;
      if (due) {
        // The next try does not wait for this one to fail: a silent store never says so in time.
        renewAt = now + lease.toNanos() / 8;
      }
      setTimer(now);
    }
    if (due && now - renewUntil < 0) {
      var unused = renew(mark).thenAccept(renewed -> renewed(mark, now, renewed));
    }
  }

  private CompletableFuture<Boolean> renew(@Nullable Entry mark) {
    Route route = store.background(Work.RENEWAL, this::isHeld);
    if (mark == null) {
      return register.replace(route, entry.token(), entry, lease());
    }
    // The marked entry is renewed too, so that a doubt lasts a window from the lease's end.
    return leaseEntry()
        .replace(route, entry.token(), entry, lease())
        .thenCombine(
            register.replace(route, mark.token(), mark, Durations.asTtl(lease().plus(window))),
            Boolean::logicalAnd);
  }

  private synchronized void renewed(@Nullable Entry mark, long sentAt, boolean renewed) {
    if (!Objects.equals(mark, marked) || (marking && !renewed)) {
      return; // It was sent for an entry that this holder has itself replaced.
    }
    if (!renewed) {
      lose("the store refused its renewal");
    } else if (isHeld() && sentAt + lease.toNanos() - expiresAt > 0) {
      extend(sentAt);
    }
  }

  private void extend(long sentAt) {
    expiresAt = sentAt + lease.toNanos();
    renewAt = sentAt + lease.toNanos() / 3;
  }

  private void stopRenewing(Phase next) {
    phase = next;
    onLost = null;
    if (timer != null) {
      timer.cancel(false);
    }
  }

  private long now() {
    return store.scheduler.nanoTime();
  }

  private void warn(String message, Throwable failure) {
    callBack(() -> Log.warn(message, Stages.unwrap(failure)));
  }

  private void callBack(Runnable callback) {
    store.scheduler.execute(
        Work.CALLBACK, () -> Log.shielded("An onLost callback of " + register, callback));
  }
}
