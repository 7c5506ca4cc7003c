package io.github.repeatguard.common;

import io.github.repeatguard.spi.LockProvider;
import java.util.function.Function;

/** A client as an application would own it. */
record Borrowed(Function<RedisOptions, LockProvider> lend, Runnable shutDown)
    implements AutoCloseable {
  LockProvider provider() {
    return lend.apply(RedisOptions.defaults());
  }

  @Override
  public void close() {
    shutDown.run();
  }
}
