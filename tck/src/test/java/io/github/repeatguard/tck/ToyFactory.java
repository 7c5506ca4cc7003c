package io.github.repeatguard.tck;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.spi.StoreUrl;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Set;

/** Takes {@code toy://host:port/Name}, where the name is a wrong provider's, or empty. */
public final class ToyFactory implements LockProviderFactory {
  @Override
  public String name() {
    return "toy";
  }

  @Override
  public boolean accepts(String url) {
    return StoreUrl.schemeOf(url).equals("toy");
  }

  @Override
  public LockProvider create(String url) {
    StoreUrl parts = StoreUrl.parse(url, 1, Set.of());
    int port = parts.hosts().get(0).getPort();
    Toy toy = parts.path().isEmpty() ? new JoinableToy() : Wrong.create(parts.path());
    return toy.connectTo(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
  }
}
