package io.github.repeatguard.testsupport;

import java.net.InetSocketAddress;
import java.util.EnumMap;
import java.util.Map;

/**
 * The stores that tests run against, each with room for 300 connections. Redis has an append-only
 * file, and the others their default durability.
 *
 * <p>Redis and the database servers run in containers where a Docker engine answers, and otherwise
 * as a {@link LocalServer}. {@code REPEATGUARD_TEST_DOCKER=false} rules containers out. The others
 * run in this JVM, and the module that uses one must depend on its jar.
 */
public enum Store {
  REDIS,
  POSTGRESQL,
  MARIADB,
  MYSQL,
  /** Over TCP. Needs {@code com.h2database:h2}. */
  H2,
  /** Needs {@code org.apache.curator:curator-test}. */
  ZOOKEEPER,
  /** One member. Needs {@code com.hazelcast:hazelcast}. */
  HAZELCAST;

  // Guarded by itself.
  private static final Map<Store, Server> SHARED = new EnumMap<>(Store.class);

  /** Returns the URL of the {@linkplain #shared shared} server. */
  public String url() {
    return shared().url();
  }

  /** Returns this JVM's one server, which starts on first use. Closing it does nothing. */
  public Server shared() {
    synchronized (SHARED) {
      return SHARED.computeIfAbsent(this, store -> new Shared(store.start()));
    }
  }

  /** Starts an empty server, which the caller closes. */
  public Server start() {
    try {
      return switch (this) {
        case REDIS ->
            Docker.answers()
                ? Docker.start(new RedisEngine())
                : LocalServer.redis().option("appendonly", "yes").start();
        case POSTGRESQL -> start(new PostgresEngine());
        case MARIADB -> start(MysqlEngine.MARIADB);
        case MYSQL -> start(MysqlEngine.MYSQL);
        case H2 -> Unchecked.get(H2Server::start);
        case ZOOKEEPER -> Unchecked.get(ZooKeeperServer::start);
        case HAZELCAST -> HazelcastMember.start();
      };
    } catch (NoClassDefFoundError e) {
      throw new IllegalStateException(
          "Cannot start " + this + ". Add its jar (h2, curator-test or hazelcast) to the module.",
          e);
    }
  }

  private static Server start(Engine engine) {
    return Docker.answers() ? Docker.start(engine) : new LocalServer.Builder(engine).start();
  }

  private record Shared(Server server) implements Server {
    Shared {
      Reaper.INSTANCE.atExit(server::close);
    }

    @Override
    public InetSocketAddress address() {
      return server.address();
    }

    @Override
    public String url(InetSocketAddress via) {
      return server.url(via);
    }

    @Override
    public void close() {}
  }
}
