package io.github.repeatguard.servlet;

import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;

/** Gives discovery a store to find. */
public final class MemoryFactory implements LockProviderFactory {
  @Override
  public String name() {
    return "memory";
  }

  @Override
  public boolean accepts(String url) {
    return url.equals("memory:");
  }

  @Override
  public LockProvider create(String url) {
    return new InMemoryLockProvider();
  }
}
