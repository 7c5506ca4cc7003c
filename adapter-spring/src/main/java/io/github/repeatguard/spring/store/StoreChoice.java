package io.github.repeatguard.spring.store;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.JoinableLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreUrl;
import io.github.repeatguard.spring.RepeatGuardProperties;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Chooses the guard's store from the properties and the application's beans. It never guesses. */
public final class StoreChoice {
  private static final String IN_MEMORY = "in-memory";
  private static final List<String> NOT_FOR_A_URL =
      List.of(
          "repeatguard.redis.replicas",
          "repeatguard.redis.accept-eviction",
          "repeatguard.jdbc.table",
          "repeatguard.jdbc.schema",
          "repeatguard.jdbc.max-connections");

  /** Classes go by name, since any of them may be absent. */
  private record Kind(String name, String providerName, String clientName) {}

  private record Candidate(Kind kind, Class<?> clientType, String bean) {
    @Override
    public String toString() {
      return kind.name() + " (the " + clientType.getSimpleName() + " bean '" + bean + "')";
    }
  }

  private static final Kind JDBC = new Kind("jdbc", "JdbcLockProvider", "javax.sql.DataSource");
  private static final Kind JEDIS =
      new Kind("redis", "RedisLockProvider", "redis.clients.jedis.UnifiedJedis");
  private static final Kind REDISSON =
      new Kind("redisson", "RedissonLockProvider", "org.redisson.api.RedissonClient");
  private static final List<Kind> REDIS_KINDS = List.of(JEDIS, REDISSON);
  private static final List<Kind> KINDS =
      List.of(
          JDBC,
          JEDIS,
          REDISSON,
          new Kind(
              "zookeeper",
              "ZooKeeperLockProvider",
              "org.apache.curator.framework.CuratorFramework"),
          new Kind("hazelcast", "HazelcastLockProvider", "com.hazelcast.core.HazelcastInstance"));

  private final RepeatGuardProperties properties;
  private final ConfigurableListableBeanFactory beans;
  private final Environment environment;
  private final String named;

  public StoreChoice(
      RepeatGuardProperties properties,
      ConfigurableListableBeanFactory beans,
      Environment environment) {
    this.properties = properties;
    this.beans = beans;
    this.environment = environment;
    this.named = properties.provider().strip().toLowerCase(Locale.ROOT);
  }

  public ChosenStore choose() {
    if (named.replaceAll("[-_ ]", "").equals("inmemory")) {
      Log.warn("RepeatGuard keeps its keys in memory, so it guards this JVM alone");
      return ChosenStore.owning(new InMemoryLockProvider());
    }
    List<String> own = beansOf(LockProvider.class);
    boolean hasUrl = !properties.url().isBlank();
    if (own.size() + (hasUrl ? 1 : 0) > 1) {
      throw new IllegalStateException(
          "RepeatGuard has more than one store: the LockProvider beans "
              + own
              + (hasUrl ? " and repeatguard.url" : "")
              + ". Keep one of them.");
    } else if (hasUrl) {
      return atUrl();
    } else if (!own.isEmpty()) {
      LockProvider provider = borrow(own.get(0), LockProvider.class);
      if (provider instanceof JoinableLockProvider) {
        Migrations.await(beans);
      }
      return new ChosenStore(provider, () -> {});
    }
    Candidate candidate = soleCandidate();
    Log.info("RepeatGuard's store is " + candidate);
    Object client = borrow(candidate.bean(), candidate.clientType());
    if (!candidate.kind().equals(JDBC)) {
      return ChosenStore.owning(open(candidate, client));
    }
    Migrations.await(beans);
    return new DatabaseStore(properties, environment).open((DataSource) client);
  }

  private ChosenStore atUrl() {
    List<String> ignored =
        NOT_FOR_A_URL.stream()
            .filter(name -> StringUtils.hasText(environment.getProperty(name)))
            .toList();
    if (!ignored.isEmpty()) {
      Log.warn(
          "RepeatGuard ignores "
              + ignored
              + ", because repeatguard.url is set. Such properties are for the"
              + " application's own store. A URL takes its options in the URL itself.");
    }
    if (!StoreUrl.schemeOf(properties.url()).equals(JDBC.name())) {
      return ChosenStore.atUrl();
    }
    Migrations.await(beans);
    return properties.jdbc().createTable() || providerClass(JDBC) == null
        ? ChosenStore.atUrl()
        : new DatabaseStore(properties, environment).openUrl();
  }

  private Candidate soleCandidate() {
    StringBuilder hints = new StringBuilder();
    List<Candidate> usable = new ArrayList<>();
    KINDS.forEach(kind -> usable.addAll(candidates(kind, kind.clientName(), hints)));
    // Boot has connection details wherever Spring Data Redis is present, if only for a cache.
    if (usable.isEmpty()) {
      for (String details : BootRedis.DETAILS_TYPES) {
        REDIS_KINDS.forEach(kind -> usable.addAll(candidates(kind, details, hints)));
      }
    }
    if (usable.size() > 1) {
      throw new IllegalStateException(
          "RepeatGuard found more than one store: "
              + usable
              + ". Set repeatguard.url, or set repeatguard.provider to one of these names;"
              + " among beans of one type, mark one @Primary.");
    } else if (usable.isEmpty()) {
      throw new IllegalStateException(
          "RepeatGuard found no store"
              + (named.isEmpty()
                  ? ""
                  : " for repeatguard.provider="
                      + (named.matches("[\\w-]+") ? named : StoreUrl.redact(named)))
              + ". Set repeatguard.url and add its provider, one of "
              + KINDS.stream().map(Kind::name).toList()
              + ". In a test, set repeatguard.provider="
              + IN_MEMORY
              + "."
              + hints);
    }
    return usable.get(0);
  }

  /** Returns the beans of a type that a provider can use, or hints at the provider's dependency. */
  private List<Candidate> candidates(Kind kind, String typeName, StringBuilder hints) {
    Class<?> type = load(typeName);
    if (type == null || !(named.isEmpty() || named.equals(kind.name()))) {
      return List.of();
    }
    List<Candidate> found =
        beansOf(type).stream().map(bean -> new Candidate(kind, type, bean)).toList();
    if (providerClass(kind) != null) {
      return found;
    }
    for (Candidate candidate : found) {
      hints.append(" To use " + candidate + ", add the dependency");
      hints.append(" io.github.repeatguard:repeatguard-provider-" + kind.name() + ".");
    }
    return List.of();
  }

  /** Returns the primary bean of a type, or else all of them. */
  private List<String> beansOf(Class<?> type) {
    List<String> all = List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type));
    List<String> primary =
        all.stream()
            .filter(beans::containsBeanDefinition)
            .filter(name -> beans.getMergedBeanDefinition(name).isPrimary())
            .toList();
    return primary.isEmpty() ? all : primary;
  }

  private <T> T borrow(String bean, Class<T> type) {
    beans.registerDependentBean(bean, ChosenStore.BEAN);
    return beans.getBean(bean, type);
  }

  private LockProvider open(Candidate candidate, Object client) {
    Kind kind = candidate.kind();
    Class<?> provider = requireNonNull(providerClass(kind));
    try {
      if (REDIS_KINDS.contains(kind)) {
        RedisStore redis =
            new RedisStore(requireNonNull(load(provider.getName() + "Factory")), properties);
        return candidate.clientType().getName().equals(kind.clientName())
            ? redis.borrow(client)
            : redis.open(new BootRedis(candidate.bean(), beans, environment));
      }
      Method of = provider.getMethod("of", candidate.clientType());
      return (LockProvider) requireNonNull(ReflectionUtils.invokeMethod(of, null, client));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("Give RepeatGuard's starter and provider one version", e);
    } catch (LinkageError e) {
      throw LinkErrors.explain(e);
    }
  }

  private @Nullable Class<?> providerClass(Kind kind) {
    return load("io.github.repeatguard." + kind.name() + "." + kind.providerName());
  }

  private @Nullable Class<?> load(String name) {
    ClassLoader loader = beans.getBeanClassLoader();
    return ClassUtils.isPresent(name, loader) ? ClassUtils.resolveClassName(name, loader) : null;
  }
}
