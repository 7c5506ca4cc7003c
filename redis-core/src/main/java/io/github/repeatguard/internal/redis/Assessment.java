package io.github.repeatguard.internal.redis;

import org.jspecify.annotations.Nullable;

/**
 * How to write to a server, as of its last inspection.
 *
 * @param refusal why no key may be granted there, or null
 * @param primary whether it takes writes
 * @param setTakesNxAndGet whether {@code SET} takes {@code NX} and {@code GET} together
 * @param holdsAllKeys whether it is known to hold every key, so that one script may take several
 * @param replicas how many must confirm a write
 * @param replicasOnline how many are there to do so
 * @param steady whether its replicas are expected to stay as they are
 * @param dueAt when to inspect it again, by {@link System#nanoTime}
 */
record Assessment(
    @Nullable String refusal,
    boolean primary,
    boolean setTakesNxAndGet,
    boolean holdsAllKeys,
    int replicas,
    int replicasOnline,
    boolean steady,
    long dueAt) {
  boolean isDue(long now) {
    return now - dueAt >= 0;
  }
}
