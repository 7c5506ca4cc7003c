package io.github.repeatguard.internal.config;

import io.github.repeatguard.internal.text.Printable;
import io.github.repeatguard.internal.text.TypedUrl;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.spi.StoreUrl;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the one provider on the class path that accepts a URL. It never guesses. */
public final class Discovery {
  private static final int MAX_BROKEN = 20;
  private static final List<String> BUILT_IN =
      List.of("Hazelcast", "Jdbc", "Redis", "Redisson", "ZooKeeper");

  /** By class name, since two class loaders may offer the same factory. */
  private final Map<String, LockProviderFactory> factories = new LinkedHashMap<>();

  private final List<String> broken = new ArrayList<>();

  /** The built-in providers whose classes are there, whether or not a service file lists them. */
  private final Set<String> present = new TreeSet<>();

  private Discovery() {
    load(Thread.currentThread().getContextClassLoader());
    load(Discovery.class.getClassLoader());
  }

  /** Opens the provider for a URL. A name chooses among several that accept it. */
  public static LockProvider open(
      @Nullable String url, @Nullable String name, boolean lossAccepted) {
    if (url == null || url.isBlank()) {
      throw new Discovery()
          .failure(
              "No store URL is set. Set the system property repeatguard.url or the environment"
                  + " variable REPEATGUARD_URL, or call RepeatGuard.create(url).");
    }
    String stripped = url.strip();
    LockProviderFactory factory = factoryFor(stripped, name, "repeatguard.provider");
    return factory.create(lossAccepted ? factory.acceptingLoss(stripped) : stripped);
  }

  /**
   * Returns the one factory that accepts a URL and, if there is a name, has that name.
   *
   * @param nameSetting where the user can give a name, for the message
   */
  public static LockProviderFactory factoryFor(
      String url, @Nullable String name, String nameSetting) {
    return new Discovery().choose(url, name == null ? "" : name.strip(), nameSetting);
  }

  private LockProviderFactory choose(String url, String name, String nameSetting) {
    List<LockProviderFactory> fit =
        factories.values().stream()
            .filter(factory -> name.isEmpty() || factory.name().equalsIgnoreCase(name))
            .filter(factory -> factory.accepts(url))
            .toList();
    if (fit.size() == 1) {
      return fit.get(0);
    }
    TypedUrl shown = new TypedUrl(url);
    if (fit.isEmpty()) {
      String named = name.isEmpty() ? "" : " named \"" + Printable.of(name) + "\"";
      throw failure("No provider" + named + " accepts the URL " + shown + ". " + cureFor(url));
    }
    throw failure(
        "The providers "
            + fit.stream().map(LockProviderFactory::name).sorted().toList()
            + " all accept the URL "
            + shown
            + ". Set "
            + nameSetting
            + " to one of them, or remove the others.");
  }

  private String cureFor(String url) {
    String scheme = StoreUrl.schemeOf(url);
    for (String store : List.of("redis", "zookeeper", "hazelcast", "jdbc")) {
      if (!scheme.startsWith(store)) {
        continue;
      }
      List<String> unlisted =
          present.stream()
              .filter(found -> found.startsWith(store) && !names().contains(found))
              .filter(found -> broken.stream().noneMatch(why -> why.contains("." + found + ".")))
              .toList();
      if (!unlisted.isEmpty()) {
        return "The classes of the provider "
            + String.join(" and of ", unlisted)
            + " are there, but no file in META-INF/services lists them. If you build one jar from"
            + " several, merge their service files: with ServicesResourceTransformer in Maven"
            + " Shade, or mergeServiceFiles() in Gradle Shadow.";
      }
      return "Check the URL, and add the dependency io.github.repeatguard:repeatguard-provider-"
          + store
          + " if it is missing.";
    }
    return "Built-in providers take URLs that start with redis://, rediss://, redis-cluster://,"
        + " redis-sentinel://, zookeeper://, hazelcast:// or jdbc:. For"
        + " a provider of your own in a shaded jar, merge the files in META-INF/services.";
  }

  private void load(@Nullable ClassLoader loader) {
    // A shaded jar may have moved our packages, so they are named from where this class is now.
    String root =
        Discovery.class.getPackageName().replace(".internal.config", "").replace('.', '/');
    for (String store : BUILT_IN) {
      String name = store.toLowerCase(Locale.ROOT);
      String file = root + "/" + name + "/" + store + "LockProviderFactory.class";
      if (loader != null && loader.getResource(file) != null) {
        present.add(name);
      }
    }
    Iterator<LockProviderFactory> found =
        ServiceLoader.load(LockProviderFactory.class, loader).iterator();
    // A provider that cannot load must not hide the others, and the iterator may fail forever.
    while (broken.size() < MAX_BROKEN) {
      try {
        if (!found.hasNext()) {
          return;
        }
        LockProviderFactory factory = found.next();
        factories.putIfAbsent(factory.getClass().getName(), factory);
      } catch (ServiceConfigurationError | LinkageError e) {
        broken.add(e.getCause() == null ? e.toString() : e + " (" + e.getCause() + ")");
      }
    }
  }

  private List<String> names() {
    return factories.values().stream().map(LockProviderFactory::name).sorted().toList();
  }

  private IllegalStateException failure(String problem) {
    List<String> names = names();
    return new IllegalStateException(
        problem
            + " Providers on the class path: "
            + (names.isEmpty() ? "none" : String.join(", ", names))
            + (broken.isEmpty()
                ? "."
                : ". Failed to load: " + broken.stream().distinct().toList()));
  }
}
