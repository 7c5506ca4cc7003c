package io.github.repeatguard.spring.store;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import org.jspecify.annotations.Nullable;

/**
 * The guard's store, and what was opened for it. As a bean of its own it is closed after the guard
 * and before the client that it borrows.
 */
public final class ChosenStore implements AutoCloseable {
  public static final String BEAN = "repeatGuardStore";

  private final @Nullable LockProvider provider;
  private final Runnable close;

  ChosenStore(@Nullable LockProvider provider, Runnable close) {
    this.provider = provider;
    this.close = close;
  }

  /** The guard reads the URL from its settings, and closes what it opens. */
  static ChosenStore atUrl() {
    return new ChosenStore(null, () -> {});
  }

  static ChosenStore owning(LockProvider provider) {
    return new ChosenStore(provider, provider::close);
  }

  public void applyTo(RepeatGuard.Builder builder) {
    if (provider != null) {
      builder.provider(provider);
    }
  }

  /** Forgets all keys if the store is in memory. */
  void clearIfInMemory() {
    if (provider instanceof InMemoryLockProvider memory) {
      memory.clear();
    }
  }

  @Override
  public void close() {
    close.run();
  }
}
