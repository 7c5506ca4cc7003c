package io.github.repeatguard.benchmarks;

import io.github.repeatguard.benchmarks.Contender.Pool;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import net.javacrumbs.shedlock.provider.redis.jedis4.JedisLockProvider;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.RedisClient;

/** The peers on Redis. */
final class RedisField extends Field {
  static final String RLOCK = "rlock";

  private final URI url;
  private final RedisClient admin;
  private final List<RedisLockRegistry> registries = new ArrayList<>();

  RedisField(String url) {
    this.url = URI.create(url);
    this.admin = jedis(new ConnectionPoolConfig());
  }

  @Override
  List<Contender> peers() {
    List<Pool> shedLock = new ArrayList<>();
    for (ConnectionPoolConfig pool : List.of(new ConnectionPoolConfig(), pool(64), pool(200))) {
      String name = (shedLock.isEmpty() ? "default " : "tuned ") + pool.getMaxTotal();
      RedisClient jedis = jedis(pool);
      jedis.getPool().addObjects(pool.getMaxTotal());
      shedLock.add(new Pool(name, shedLock(jedis)));
    }
    int cores = Runtime.getRuntime().availableProcessors();
    List<Pool> rlock = new ArrayList<>(rlock("default 64", new Config()));
    rlock.addAll(rlock("tuned 64, " + cores + " I/O threads", new Config().setNettyThreads(cores)));
    return List.of(
        Contender.shedLock(shedLock),
        Contender.mutex(
            Contender.SPRING,
            List.of(
                new Pool("default, Lettuce", registry(springOnLettuce())),
                new Pool("tuned, Jedis 64", registry(springOnJedis())))),
        Contender.mutex(RLOCK, rlock));
  }

  @Override
  void clear(String contender) {
    admin.flushDB();
    registries.forEach(registry -> registry.expireUnusedOlderThan(0));
  }

  /** Returns ShedLock on its default pool, which is all that a lone caller needs. */
  Contender.Guard shedLock() {
    return shedLock(admin);
  }

  private static Contender.Guard shedLock(RedisClient jedis) {
    return Peers.shedLock(new JedisLockProvider(jedis, "shop"));
  }

  /** Returns the blocking and the asynchronous calls. A stated lease spares them the watchdog. */
  private List<Pool> rlock(String name, Config config) {
    config.useSingleServer().setAddress("redis://" + url.getAuthority());
    RedissonClient redisson = Redisson.create(config);
    own(() -> redisson.shutdown(0, 5, TimeUnit.SECONDS));
    long lease = Contender.LEASE.toSeconds();
    Contender.Guard blocking =
        (request, action) -> {
          RLock lock = redisson.getLock(request.lockName());
          if (lock.tryLock(0, lease, TimeUnit.SECONDS)) {
            try {
              action.run();
            } finally {
              lock.unlock();
            }
          }
        };
    AtomicLong owners = new AtomicLong();
    Contender.AsyncGuard async =
        (request, action) -> {
          RLock lock = redisson.getLock(request.lockName());
          long owner = owners.incrementAndGet();
          return lock.tryLockAsync(0, lease, TimeUnit.SECONDS, owner)
              .thenCompose(
                  won ->
                      won
                          ? action.get().thenCompose(ran -> lock.unlockAsync(owner))
                          : CompletableFuture.completedFuture(null));
        };
    return List.of(new Pool(name, blocking), new Pool(name + ", asynchronous", async));
  }

  private Contender.Guard registry(RedisConnectionFactory connections) {
    RedisLockRegistry registry = new RedisLockRegistry(connections, "shop", Contender.LEASE);
    own(registry::destroy);
    registries.add(registry);
    return Peers.tryLock(registry::obtain);
  }

  private RedisConnectionFactory springOnLettuce() {
    LettuceConnectionFactory factory = new LettuceConnectionFactory(url.getHost(), url.getPort());
    factory.start();
    own(factory::destroy);
    return factory;
  }

  private RedisConnectionFactory springOnJedis() {
    JedisConnectionFactory factory =
        new JedisConnectionFactory(
            new RedisStandaloneConfiguration(url.getHost(), url.getPort()),
            JedisClientConfiguration.builder().usePooling().poolConfig(pool(64)).build());
    factory.start();
    own(factory::destroy);
    // Callers spin while this pool grows, so it is filled now. A transaction holds a connection.
    List<RedisConnection> held = Stream.generate(factory::getConnection).limit(64).toList();
    held.forEach(RedisConnection::multi);
    held.forEach(RedisConnection::discard);
    held.forEach(RedisConnection::close);
    return factory;
  }

  private RedisClient jedis(ConnectionPoolConfig pool) {
    return own(
        RedisClient.builder().hostAndPort(url.getHost(), url.getPort()).poolConfig(pool).build());
  }

  private static ConnectionPoolConfig pool(int size) {
    ConnectionPoolConfig pool = new ConnectionPoolConfig();
    pool.setMaxTotal(size);
    pool.setMaxIdle(size);
    pool.setMinIdle(size);
    pool.setJmxEnabled(false);
    return pool;
  }
}
