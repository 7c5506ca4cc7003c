package io.github.repeatguard;

import io.github.repeatguard.spi.Entry;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The acquires that are on their way. A duplicate waits for the one on its key, and if that wins,
 * it has met a live lease of this JVM's. Nothing else is shared: an entry that the first call found
 * may be older than the duplicate, and its failure may be its own.
 */
final class Flights {
  /** After this a duplicate asks for itself, so it is not stuck behind one dead connection. */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final int TURNS = 4;

  private final ConcurrentHashMap<String, CompletableFuture<@Nullable Entry>> byName =
      new ConcurrentHashMap<>();
  private final Scheduler scheduler;

  Flights(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  Found joinOrAsk(Store.Slot slot, Supplier<Found> ask) {
    CompletableFuture<@Nullable Entry> mine = new CompletableFuture<>();
    CompletableFuture<@Nullable Entry> ahead = byName.putIfAbsent(slot.name, mine);
    if (ahead != null) {
      Entry won = await(ahead);
      return won != null ? slot.decode(won) : ask.get();
    }
    Found found = null;
    try {
      found = ask.get();
      return found;
    } finally {
      // Nobody joins after the removal, so the lease is live during each duplicate's call.
      byName.remove(slot.name);
      mine.complete(found instanceof Hold hold && hold.lease.isHeld() ? hold.lease.entry : null);
    }
  }

  /**
   * In a storm, the answer has often come by the time that the other threads have had a few turns,
   * which cost less than a sleep and a wake-up. With no other thread to run, they take no time.
   */
  @SuppressWarnings("ThreadPriorityCheck") // nothing but speed depends on it
  private @Nullable Entry await(CompletableFuture<@Nullable Entry> ahead) {
    for (int turns = 0; turns < TURNS && !ahead.isDone(); turns++) {
      Thread.yield();
    }
    try {
      scheduler.await(ahead, PATIENCE_NANOS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return ahead.getNow(null);
  }
}
