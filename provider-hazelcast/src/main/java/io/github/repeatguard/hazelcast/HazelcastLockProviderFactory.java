package io.github.repeatguard.hazelcast;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.spi.StoreUrl;
import java.util.Locale;
import java.util.Set;

/**
 * Builds a provider from {@code hazelcast://host[:port],...[/cluster-name]}, with the options
 * {@code map}, {@code routing} and {@code accept-unsafe-map}.
 */
public final class HazelcastLockProviderFactory implements LockProviderFactory {
  /** Called by {@link java.util.ServiceLoader}. */
  public HazelcastLockProviderFactory() {}

  @Override
  public String name() {
    return "hazelcast";
  }

  @Override
  public boolean accepts(String url) {
    return StoreUrl.schemeOf(url).equals(name());
  }

  @Override
  public LockProvider create(String text) {
    StoreUrl url = StoreUrl.parse(text, 5701, Set.of("map", "routing", "accept-unsafe-map"));
    if (url.user().isPresent() || url.password().isPresent()) {
      throw url.invalid(
          "the community edition has no login; to use one, pass a client of your own to"
              + " HazelcastLockProvider.of");
    }
    String map = url.option("map").orElse(HazelcastLockProvider.DEFAULT_MAP);
    if (map.isEmpty()) {
      throw url.invalid("the option map must name a map");
    }
    boolean acceptUnsafeMap = url.flag("accept-unsafe-map");
    boolean singleMember =
        switch (url.option("routing").orElse("all").toLowerCase(Locale.ROOT)) {
          case "all" -> false;
          case "single" -> true;
          default -> throw url.invalid("the option routing must be all or single");
        };
    OwnedClient client = new OwnedClient(url, singleMember);
    return new HazelcastLockProvider(url.toString(), client.get(), map, acceptUnsafeMap, client);
  }
}
