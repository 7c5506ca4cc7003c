package io.github.repeatguard.internal.redis;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;

/** Builds the providers of one client, for a URL and for the Spring Boot starter. */
public abstract class RedisFactory implements LockProviderFactory {
  protected RedisFactory() {}

  @Override
  public final boolean accepts(String url) {
    return RedisUrl.accepts(url);
  }

  @Override
  public final LockProvider create(String url) {
    RedisUrl parsed = new RedisUrl(url);
    return create(parsed.servers(), parsed.requirements());
  }

  /** An option in the URL itself wins. */
  @Override
  public final String acceptingLoss(String url) {
    if (new RedisUrl(url).speaksOfLoss()) {
      return url;
    }
    return url + (url.indexOf('?', url.lastIndexOf('@')) < 0 ? "?" : "&") + "accept-loss=true";
  }

  /** Creates a provider that opens connections of its own. */
  public final LockProvider create(Servers servers, Requirements requirements) {
    return open(servers, requirements.underSentinel(servers.sentinel() != null));
  }

  /** Creates a provider on the application's client, which must be of this factory's library. */
  public abstract LockProvider borrow(Object client, Requirements requirements);

  protected abstract LockProvider open(Servers servers, Requirements requirements);
}
