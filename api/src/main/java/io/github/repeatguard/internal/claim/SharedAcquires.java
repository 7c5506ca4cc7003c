package io.github.repeatguard.internal.claim;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.repeatguard.internal.store.BlockingRoute;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.spi.Entry;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The acquires that are on their way. A duplicate waits for the one on its key, and if that wins,
 * it has met a live lease of this JVM's. Nothing else is shared: an entry that the first call found
 * may be older than the duplicate, and its failure may be its own.
 */
final class SharedAcquires {
  /** After this a duplicate asks for itself, so it is not stuck behind one dead connection. */
  private static final long PATIENCE_NANOS = MILLISECONDS.toNanos(100);

  private static final int TURNS = 4;

  private final ConcurrentHashMap<String, CompletableFuture<@Nullable Entry>> byName =
      new ConcurrentHashMap<>();

  CompletableFuture<Answer> joinOrAsk(
      Route route, Register register, Supplier<CompletableFuture<Answer>> ask) {
    CompletableFuture<@Nullable Entry> mine = new CompletableFuture<>();
    CompletableFuture<@Nullable Entry> ahead = byName.putIfAbsent(register.name, mine);
    if (ahead == null) {
      return ask.get()
          .whenComplete(
              (answer, failure) -> {
                // Nobody joins after the removal, so the lease is live in each duplicate's call.
                byName.remove(register.name);
                mine.complete(answer instanceof Hold hold && hold.isHeld() ? hold.entry : null);
              });
    }
    if (route instanceof BlockingRoute) {
      giveWay(ahead);
    }
    return route
        .pause(ahead, PATIENCE_NANOS)
        .thenCompose(
            wanted -> {
              Entry won = ahead.getNow(null);
              return won == null
                  ? ask.get()
                  : completedFuture(new Answer.Taken(register.decode(won), null));
            });
  }

  /**
   * In a storm, the answer has often come by the time that the other threads have had a few turns,
   * which cost less than a sleep and a wake-up. With no other thread to run, they take no time.
   * Measured in the race's storm on Redis, on 2 cores: 691,000 calls a second at 2.3 microseconds
   * of processor time each, against 246,000 at 7.2 with no yields.
   */
  @SuppressWarnings("ThreadPriorityCheck") // nothing but speed depends on it
  private static void giveWay(CompletableFuture<?> ahead) {
    for (int turns = 0; turns < TURNS && !ahead.isDone(); turns++) {
      Thread.yield();
    }
  }
}
