package io.github.repeatguard.tck;

import io.github.repeatguard.internal.config.Discovery;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;

/** Opens providers, and waits until they answer. */
final class Providers {
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(20);

  private Providers() {}

  /** Asks the one factory that accepts the URL and, unless that is empty, has the name. */
  static LockProvider open(String url, String name) {
    LockProviderFactory factory;
    try {
      factory = Discovery.factoryFor(url.strip(), name, "--provider or providerName()");
    } catch (IllegalStateException notExactlyOne) {
      throw new IllegalArgumentException(notExactlyOne.getMessage(), notExactlyOne);
    }
    return factory.create(url.strip());
  }

  /** Returns the provider once it answers, and closes it if it never does. */
  static LockProvider connected(LockProvider provider) throws InterruptedException {
    try {
      awaitAnswer(provider, CONNECT_LIMIT);
      return provider;
    } catch (RuntimeException | InterruptedException e) {
      Trial.closeQuietly(provider);
      throw e;
    }
  }

  /** Throws the failure of a call that began after the limit, if none has succeeded. */
  static void awaitAnswer(LockProvider provider, Duration limit) throws InterruptedException {
    long deadline = Time.after(limit);
    while (true) {
      boolean last = Time.now() > deadline;
      try {
        var unused = provider.read("tck-" + Trial.token());
        return;
      } catch (StoreException e) {
        if (last) {
          throw e;
        }
        Thread.sleep(200);
      }
    }
  }
}
