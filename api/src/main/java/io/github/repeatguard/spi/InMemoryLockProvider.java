package io.github.repeatguard.spi;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A store in this JVM's heap, for tests. It stops no duplicate in another JVM, so discovery never
 * chooses it.
 */
public final class InMemoryLockProvider implements LockProvider {
  private static final Duration SWEEP_PAUSE = Duration.ofSeconds(1);

  private record Slot(Entry entry, long expiresAt) {
    Entry copy() {
      return new Entry(entry.token(), entry.value().clone());
    }
  }

  private final ConcurrentHashMap<String, Slot> slots;
  private final LongSupplier nanoTime;
  private final ProviderThreads threads = new ProviderThreads("the in-memory store");

  /** Creates an empty store on the JVM's monotonic clock. */
  public InMemoryLockProvider() {
    this(new ConcurrentHashMap<>(), System::nanoTime);
  }

  /** Creates an empty store whose entries expire by {@code clock}, such as a test's own. */
  public InMemoryLockProvider(InstantSource clock) {
    this(
        new ConcurrentHashMap<>(),
        () -> Duration.between(Instant.EPOCH, clock.instant()).toNanos());
  }

  private InMemoryLockProvider(ConcurrentHashMap<String, Slot> slots, LongSupplier nanoTime) {
    this.slots = slots;
    this.nanoTime = nanoTime;
    threads.repeat(SWEEP_PAUSE, this::sweep);
  }

  /** Returns another client of the same entries, which is closed on its own. */
  public InMemoryLockProvider newClient() {
    return new InMemoryLockProvider(slots, nanoTime);
  }

  /** Returns how many entries are stored, expired ones that await the sweep included. */
  public int size() {
    return slots.size();
  }

  /** Removes every entry, so that a test starts with no keys. */
  public void clear() {
    slots.clear();
  }

  @Override
  public Entry acquire(String key, Entry entry, Duration ttl) {
    return requireNonNull(
            slots.compute(key, (k, old) -> live(old) != null ? old : slot(entry, ttl)))
        .copy();
  }

  @Override
  public boolean replace(String key, String token, Entry next, Duration ttl) {
    Slot after =
        slots.computeIfPresent(
            key, (k, old) -> has(live(old), token) ? slot(next, ttl) : live(old));
    return has(after, next.token());
  }

  @Override
  public void release(String key, String token) {
    slots.computeIfPresent(key, (k, old) -> has(old, token) ? null : old);
  }

  @Override
  public Optional<Entry> read(String key) {
    return Optional.ofNullable(slots.computeIfPresent(key, (k, old) -> live(old))).map(Slot::copy);
  }

  @Override
  public Map<String, String> safetyChecks() {
    return Map.of("sharing", "none, so it guards this JVM alone");
  }

  @Override
  public void close() {
    threads.close(() -> {});
  }

  private void sweep() {
    long now = nanoTime.getAsLong();
    slots.values().removeIf(slot -> now - slot.expiresAt() >= 0);
  }

  private @Nullable Slot live(@Nullable Slot slot) {
    return slot != null && nanoTime.getAsLong() - slot.expiresAt() < 0 ? slot : null;
  }

  private Slot slot(Entry entry, Duration ttl) {
    Entry copy = new Entry(entry.token(), entry.value().clone());
    return new Slot(copy, nanoTime.getAsLong() + ttl.toNanos());
  }

  private static boolean has(@Nullable Slot slot, String token) {
    return slot != null && slot.entry().token().equals(token);
  }
}
