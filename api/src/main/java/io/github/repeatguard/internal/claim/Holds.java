package io.github.repeatguard.internal.claim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.thread.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The holds of one guard. Most end long before their first renewal, so they get no timer when they
 * start. One shared timer comes by in time, and gives one to each hold that is still here.
 */
public final class Holds implements Hold.Owner {
  private static final long EXIT_CHECK_NANOS = MILLISECONDS.toNanos(100);

  private record Round(long due) {}

  final Waiters waiters;
  private final ConcurrentHashMap<String, Hold> byName = new ConcurrentHashMap<>();
  private final Scheduler scheduler;

  /** When the next round is due, or null if none is scheduled. */
  private final AtomicReference<@Nullable Round> nextRound = new AtomicReference<>();

  /** Calls that have begun and whose keys are not yet settled. */
  private final AtomicInteger running = new AtomicInteger();

  private final AtomicBoolean closed = new AtomicBoolean();
  private final CompletableFuture<Boolean> drained = new CompletableFuture<>();

  public Holds(Scheduler scheduler) {
    this.scheduler = scheduler;
    this.waiters = new Waiters(scheduler);
  }

  public void checkOpen() {
    if (closed.get()) {
      throw new IllegalStateException("This RepeatGuard is closed");
    }
  }

  /** Counts a call's keys, each until it leaves or its hold is settled. */
  void enter(int keys) {
    running.addAndGet(keys);
    if (closed.get()) {
      running.addAndGet(1 - keys);
      leave();
      checkOpen();
    }
  }

  void leave() {
    if (running.decrementAndGet() == 0 && closed.get()) {
      drained.complete(true);
    }
  }

  void add(Hold hold) {
    Hold displaced = byName.put(hold.register().name, hold);
    if (displaced != null) {
      displaced.startRenewing(); // only the store can say which of the two has lost
    }
    // A round clears nextRound first, so either it sees this hold or this sees no round.
    long due = hold.renewAt();
    Round planned;
    while ((planned = nextRound.get()) == null || due - planned.due() < 0) {
      if (nextRound.compareAndSet(planned, new Round(due))) {
        var unused = scheduler.schedule(this::round, due - scheduler.nanoTime());
        return;
      }
    }
  }

  @Nullable Hold live(Register register) {
    Hold hold = byName.get(register.name);
    return hold != null && hold.isLive() ? hold : null;
  }

  @Override
  public void forget(Hold hold) {
    byName.remove(hold.register().name, hold);
  }

  @Override
  public void settled(Hold hold) {
    forget(hold);
    waiters.wake(hold.register().key);
    leave();
  }

  /** Refuses new calls, and returns whether this was the first call to do so. */
  public boolean refuseNew() {
    boolean first = closed.compareAndSet(false, true);
    waiters.close();
    return first;
  }

  /** Waits for the running calls, also on an interrupted thread, and then stops renewing. */
  public void drain(Duration grace) {
    long until = scheduler.nanoTime() + grace.toNanos();
    boolean interrupted = false;
    for (long left; (left = until - scheduler.nanoTime()) > 0 && running.get() > neverEnding(); ) {
      try {
        scheduler.await(drained, Math.min(left, EXIT_CHECK_NANOS));
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    byName.values().forEach(hold -> hold.lose("the guard was closed"));
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Counts the actions that wait for this very close: they called it, or {@link System#exit}. */
  private long neverEnding() {
    Map<Thread, Boolean> stuck = new HashMap<>(Map.of(Thread.currentThread(), true));
    return byName.values().stream()
        .map(hold -> hold.worker)
        .filter(thread -> thread != null && stuck.computeIfAbsent(thread, Holds::isExiting))
        .count();
  }

  private static boolean isExiting(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals("java.lang.Shutdown"));
  }

  private void round() {
    nextRound.set(null);
    byName.values().forEach(Hold::startRenewing);
  }
}
