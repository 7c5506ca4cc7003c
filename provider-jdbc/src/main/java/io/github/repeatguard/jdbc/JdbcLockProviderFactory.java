package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.spi.StoreUrl;

/** Lets {@link java.util.ServiceLoader} find the provider for {@code jdbc:} URLs. */
public final class JdbcLockProviderFactory implements LockProviderFactory {
  /** Called by {@link java.util.ServiceLoader}. */
  public JdbcLockProviderFactory() {}

  @Override
  public String name() {
    return "jdbc";
  }

  @Override
  public boolean accepts(String url) {
    return StoreUrl.schemeOf(url).equals("jdbc");
  }

  @Override
  public LockProvider create(String url) {
    return JdbcLockProvider.builder(url).build();
  }

  @Override
  public String acceptingLoss(String url) {
    return url.matches("(?is)\\s*jdbc:\\s*h2\\s*:.*") ? url.strip() + ";accept-loss=true" : url;
  }
}
