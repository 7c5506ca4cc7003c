package io.github.repeatguard.spi;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * A compare-and-set register with expiry for each key, shared by all clients of one store.
 *
 * <p>Keys are 1 to 128 characters of {@code [a-z0-9:_-]}, tokens 1 to 64 of {@code [a-z0-9]},
 * values 0 bytes to 513 KiB, and TTLs 1 ms to 366 days by the store's clock. Implementations are
 * thread-safe, and calls on one key are linearizable. A store that is down or silent gives {@link
 * StoreException} within 10 seconds; a call that threw may still apply later. {@code
 * LockProviderTck} checks the whole contract.
 */
public interface LockProvider extends AutoCloseable {
  /**
   * Stores {@code entry} if the key is free or expired, and otherwise changes nothing.
   *
   * @return the live entry afterwards, which has the caller's token if the caller won
   */
  Entry acquire(String key, Entry entry, Duration ttl);

  /**
   * Stores {@code next} for {@code ttl} if the live entry has {@code token}. The key is never free
   * in between.
   *
   * @return whether the live entry afterwards has the token of {@code next}, so that a call that is
   *     sent twice answers as it did once
   */
  boolean replace(String key, String token, Entry next, Duration ttl);

  /** Frees the key if its live entry has {@code token}, and otherwise changes nothing. */
  void release(String key, String token);

  /** Returns the live entry, and changes nothing. */
  Optional<Entry> read(String key);

  /**
   * Starts commands and returns at once. Each is answered or failed later, from any thread. The
   * guard uses this for renewals, asynchronous calls and many keys at once. By default each command
   * calls one of the four methods on {@code blocking}, so a provider overrides this only if its
   * client can do better.
   *
   * @param blocking threads that may wait for the store
   */
  default void submit(List<Command> commands, Executor blocking) {
    commands.forEach(command -> blocking.execute(() -> command.runOn(this)));
  }

  /**
   * Tells an operator what this provider checks about its store, and what it has found: a short
   * text for each check's name. No text may hold a password. It may ask the store, and does not
   * throw if that is down.
   */
  default Map<String, String> safetyChecks() {
    return Map.of();
  }

  /** Ends this provider's threads. Entries stay, and so does a client that was borrowed. */
  @Override
  default void close() {}
}
