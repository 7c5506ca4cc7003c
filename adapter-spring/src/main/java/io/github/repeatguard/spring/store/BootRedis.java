package io.github.repeatguard.spring.store;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.redis.Address;
import io.github.repeatguard.internal.redis.Login;
import io.github.repeatguard.internal.redis.Servers;
import io.github.repeatguard.spi.StoreUrl;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Reads where Spring Data Redis connects to, from Boot's connection details. Boot 3 and Boot 4 have
 * the same methods on types of different names, so they are called by name.
 */
final class BootRedis {
  static final List<String> DETAILS_TYPES =
      List.of(
          "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
          "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

  private static final String CONNECTION = "org.springframework.data.redis.connection.";
  private static final String PREFIX = "spring.data.redis.";

  private final String bean;
  private final Object details;
  private final ConfigurableListableBeanFactory beans;
  private final Environment environment;

  BootRedis(String bean, ConfigurableListableBeanFactory beans, Environment environment) {
    this.bean = bean;
    this.details = beans.getBean(bean);
    this.beans = beans;
    this.environment = environment;
  }

  /** Prefers Sentinel to a cluster, and that to a single server, as Boot does. */
  Servers servers() {
    checkThatTheApplicationUsesThem();
    Object sentinel = get(details, "getSentinel");
    Object cluster = get(details, "getCluster");
    if (sentinel != null) {
      Login own =
          new Login(text(sentinel, "getUsername"), text(sentinel, "getPassword"), 0, tls(sentinel));
      String primary =
          requireNonNull(text(sentinel, "getMaster"), PREFIX + "sentinel.master is not set");
      return servers(nodes(sentinel), sentinel, false, new Servers.Sentinel(primary, own));
    } else if (cluster != null) {
      return servers(nodes(cluster), cluster, true, null);
    } else if (get(details, "getMasterReplica") != null) {
      throw new IllegalStateException(
          "RepeatGuard cannot follow a static list of a Redis primary and its replicas. Set repeatguard.url to the primary.");
    }
    Object server =
        requireNonNull(
            get(details, "getStandalone"), "the Redis connection details name no server");
    return servers(List.of(address(server, "getHost", "getPort")), server, false, null);
  }

  private Servers servers(
      List<Address> addresses,
      Object deployment,
      boolean cluster,
      Servers.@Nullable Sentinel sentinel) {
    int database = get(deployment, "getDatabase") instanceof Integer number ? number : 0;
    Login login =
        new Login(
            text(details, "getUsername"), text(details, "getPassword"), database, tls(deployment));
    return new Servers("Redis at " + addresses, addresses, login, cluster, sentinel);
  }

  /** With nothing set, Boot's details say localhost, even if the application connects elsewhere. */
  private void checkThatTheApplicationUsesThem() {
    boolean stated =
        !isBoots(bean)
            || Stream.of(
                    "host", "port", "url", "sentinel.master", "cluster.nodes", "cluster.nodes[0]")
                .anyMatch(name -> environment.containsProperty(PREFIX + name));
    List<String> own =
        Stream.of("RedisConnectionFactory", "RedisConfiguration")
            .flatMap(this::beansOf)
            .filter(name -> !isBoots(name))
            .toList();
    if (!stated && !own.isEmpty()) {
      throw new IllegalStateException(
          "The application reaches Redis through its own beans "
              + own
              + ", so RepeatGuard cannot tell where that is. Set repeatguard.url or spring.data.redis.host.");
    }
  }

  private Login.@Nullable Tls tls(Object deployment) {
    // Boot 4 keeps the bundle on the details, and Boot 3 one level down.
    for (Object holder : List.of(details, deployment)) {
      if (get(holder, "getSslBundle") instanceof SslBundle bundle) {
        return new Login.Tls(
            bundle.getManagers().getTrustManagerFactory(),
            bundle.getManagers().getKeyManagerFactory(),
            listOf(bundle.getOptions().getEnabledProtocols()),
            listOf(bundle.getOptions().getCiphers()));
      }
    }
    // The details show neither a rediss URL nor a customizer, and missing TLS exposes a password.
    boolean secure =
        StoreUrl.schemeOf(environment.getProperty(PREFIX + "url", "")).equals("rediss")
            || beansOf("RedisConnectionFactory")
                .anyMatch(name -> Boolean.TRUE.equals(get(beans.getBean(name), "isUseSsl")));
    return secure ? Login.Tls.trusting(null) : null;
  }

  private Stream<String> beansOf(String typeName) {
    ClassLoader loader = beans.getBeanClassLoader();
    return ClassUtils.isPresent(CONNECTION + typeName, loader)
        ? Stream.of(
            beans.getBeanNamesForType(ClassUtils.resolveClassName(CONNECTION + typeName, loader)))
        : Stream.empty();
  }

  private boolean isBoots(String name) {
    return beans.containsBeanDefinition(name)
        && String.valueOf(beans.getBeanDefinition(name).getFactoryBeanName())
            .startsWith("org.springframework.boot.");
  }

  private static List<Address> nodes(Object deployment) {
    if (!(get(deployment, "getNodes") instanceof List<?> nodes) || nodes.isEmpty()) {
      throw new IllegalStateException(
          "The Redis connection details name no node. Set their nodes, or repeatguard.url.");
    }
    return nodes.stream().map(node -> address(node, "host", "port")).toList();
  }

  private static Address address(Object node, String host, String port) {
    return new Address(
        requireNonNull(text(node, host), "a Redis host is empty").strip(),
        (Integer) requireNonNull(get(node, port)));
  }

  private static List<String> listOf(String @Nullable [] names) {
    return names == null ? List.of() : List.of(names);
  }

  private static @Nullable String text(Object target, String method) {
    return get(target, method) instanceof String text && !text.isEmpty() ? text : null;
  }

  /** Returns null also if this version of Boot lacks the method. */
  private static @Nullable Object get(Object target, String name) {
    Method method = ClassUtils.getMethodIfAvailable(target.getClass(), name);
    if (method == null) {
      return null;
    }
    ReflectionUtils.makeAccessible(method);
    return ReflectionUtils.invokeMethod(method, target);
  }
}
