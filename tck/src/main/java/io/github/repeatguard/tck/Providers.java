package io.github.repeatguard.tck;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.StoreUrl;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;

/** Opens providers, and waits until they answer. */
final class Providers {
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(20);

  private Providers() {}

  /** Asks the one factory that accepts the URL and, unless that is empty, has the name. */
  static LockProvider open(String url, String name) {
    List<LockProviderFactory> found =
        ServiceLoader.load(LockProviderFactory.class).stream()
            .map(ServiceLoader.Provider::get)
            .toList();
    List<LockProviderFactory> fit =
        found.stream()
            .filter(factory -> name.isBlank() || factory.name().equalsIgnoreCase(name.strip()))
            .filter(factory -> factory.accepts(url.strip()))
            .toList();
    if (fit.size() != 1) {
      throw new IllegalArgumentException(
          "%s provider%s accepts %s. The class path has %s. %s"
              .formatted(
                  fit.isEmpty() ? "No" : "More than one",
                  name.isBlank() ? "" : " named " + name,
                  StoreUrl.redact(url),
                  found.stream().map(LockProviderFactory::name).sorted().toList(),
                  fit.isEmpty()
                      ? "Check the URL, and add the provider's jar."
                      : "Name one with --provider or providerName()."));
    }
    return fit.get(0).create(url.strip());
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
