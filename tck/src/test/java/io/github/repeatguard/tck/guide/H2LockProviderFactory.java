package io.github.repeatguard.tck.guide;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;

public final class H2LockProviderFactory implements LockProviderFactory {
  @Override
  public String name() {
    return "h2";
  }

  @Override
  public boolean accepts(String url) {
    return url.regionMatches(true, 0, "jdbc:h2:tcp:", 0, 12);
  }

  @Override
  public LockProvider create(String url) {
    return new H2LockProvider(url);
  }
}
