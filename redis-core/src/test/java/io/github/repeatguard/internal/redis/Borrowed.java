package io.github.repeatguard.internal.redis;

import io.github.repeatguard.spi.LockProvider;
import java.util.function.Function;

/** A client as an application would own it. */
record Borrowed(Function<Requirements, LockProvider> lend, Runnable shutDown)
    implements AutoCloseable {
  LockProvider provider() {
    return lend.apply(Requirements.DEFAULTS);
  }

  @Override
  public void close() {
    shutDown.run();
  }
}
