package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.testsupport.LocalServer;
import io.github.repeatguard.testsupport.Server;
import io.github.repeatguard.testsupport.Store;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where entries are kept. */
enum Site {
  REDIS(Store.REDIS, "redis"),
  POSTGRESQL(Store.POSTGRESQL, "jdbc"),
  MARIADB(Store.MARIADB, "jdbc"),
  /** Measured only if it is named, since Debian has no MySQL server. */
  MYSQL(Store.MYSQL, "jdbc"),
  H2(Store.H2, "jdbc"),
  ZOOKEEPER(Store.ZOOKEEPER, "zookeeper"),
  HAZELCAST(Store.HAZELCAST, "hazelcast"),
  /** The in-memory provider, and whatever needs no store. */
  MEMORY(null, "memory");

  private final @Nullable Store store;
  final String provider;

  Site(@Nullable Store store, String provider) {
    this.store = store;
    this.provider = provider;
  }

  List<String> providers() {
    return this == REDIS ? List.of(provider, "redisson") : List.of(provider);
  }

  boolean isSql() {
    return provider.equals("jdbc");
  }

  boolean isPostgresOrMariaDb() {
    return this == POSTGRESQL || this == MARIADB;
  }

  /** Starts the server in a process of its own, so that it shares no heap with its clients. */
  Server start() {
    Store kind = requireNonNull(store);
    return switch (this) {
      case H2, ZOOKEEPER, HAZELCAST -> ServerJvm.start(kind);
      case REDIS -> LocalServer.stockRedis();
      default -> kind.start();
    };
  }

  Field field(String url) throws Exception {
    return switch (this) {
      case REDIS -> new RedisField(url);
      case POSTGRESQL, MARIADB, MYSQL, H2 -> new SqlField(this, url);
      case ZOOKEEPER -> new ZooKeeperField(url);
      case HAZELCAST -> new HazelcastField(url);
      case MEMORY -> throw new IllegalStateException("The in-memory provider has no peers");
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
