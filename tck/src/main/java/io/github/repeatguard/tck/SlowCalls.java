package io.github.repeatguard.tck;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The calls of a session that took long enough for a client to time out. A client that fails on a
 * starved machine keeps the contract. One that fails while the store is prompt does not.
 */
final class SlowCalls {
  private static final Duration SLOW = Duration.ofSeconds(1);

  /** How long a client that has timed out may fail other calls while it connects again. */
  private static final Duration AFTERMATH = Duration.ofSeconds(2);

  private record Slow(Client client, Call call) {}

  private final Queue<Slow> slow = new ConcurrentLinkedQueue<>();

  static boolean isSlow(Call call) {
    return call.nanos() > SLOW.toNanos();
  }

  void note(Client client, Call call) {
    if (isSlow(call)) {
      slow.add(new Slow(client, call));
    }
  }

  /**
   * Returns whether a call was slow at the time of a failure. Another provider's counts only if it
   * was answered, since it may otherwise have met an outage that a case had staged.
   */
  @SuppressWarnings("ReferenceEquality") // the same client of the store, not an equal one
  boolean explain(Client client, Call failure) {
    return slow.stream()
        .filter(other -> other.client.provider() == client.provider() || !other.call.threw())
        .map(Slow::call)
        .anyMatch(
            call ->
                call.start() <= failure.end()
                    && failure.start() <= call.end() + AFTERMATH.toNanos());
  }
}
