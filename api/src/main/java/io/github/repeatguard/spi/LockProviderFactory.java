package io.github.repeatguard.spi;

/** Builds a provider from a URL. Factories are found by {@link java.util.ServiceLoader}. */
public interface LockProviderFactory {
  /** Returns the lower-case name that {@code repeatguard.provider} selects. */
  String name();

  /** Returns whether the URL's scheme, in any case, is this provider's. Never throws. */
  boolean accepts(String url);

  /**
   * Creates a provider that owns its client. A store that is merely down fails the first call, not
   * this one.
   *
   * @throws IllegalArgumentException if the URL is malformed; the message shows no password
   */
  LockProvider create(String url);

  /**
   * Returns a URL that this factory accepts, with the option to use a store that would lose its
   * entries in a crash. The guard calls it when {@code repeatguard.accept-loss} is true. A provider
   * that refuses no such store leaves the URL as it is.
   */
  default String acceptingLoss(String url) {
    return url;
  }
}
