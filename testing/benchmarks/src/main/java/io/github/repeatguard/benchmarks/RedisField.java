package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.benchmarks.Contender.Pool;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import net.javacrumbs.shedlock.provider.redis.jedis4.JedisLockProvider;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.Response;
import redis.clients.jedis.params.SetParams;

/** The peers on Redis. */
final class RedisField extends Field {
  private static final SetParams TAKE = SetParams.setParams().nx().px(Contender.LEASE.toMillis());

  private final URI url;
  private final RedisClient admin;
  private final List<RedisLockRegistry> registries = new ArrayList<>();

  RedisField(String url) {
    this.url = URI.create(url);
    this.admin = jedis(new ConnectionPoolConfig());
  }

  @Override
  List<Contender> rivals(Variant variant) {
    List<Pool> shedLock = new ArrayList<>();
    List<Pool> bare = new ArrayList<>();
    for (ConnectionPoolConfig pool : List.of(new ConnectionPoolConfig(), pool(64), pool(200))) {
      String name = (shedLock.isEmpty() ? "default " : "tuned ") + pool.getMaxTotal();
      RedisClient jedis = jedis(pool);
      jedis.getPool().addObjects(pool.getMaxTotal());
      shedLock.add(new Pool(name, shedLock(jedis, variant)));
      bare.add(new Pool(name, bare(jedis, variant)));
    }
    int cores = Runtime.getRuntime().availableProcessors();
    return List.of(
        Contender.shedLock(variant, shedLock),
        Contender.mutex(
            Contender.SPRING,
            List.of(
                new Pool("default, Lettuce", registry(springOnLettuce())),
                new Pool("tuned, Jedis 64", registry(springOnJedis())))),
        Contender.mutex(
            "rlock",
            List.of(
                new Pool("default 64", rlock(new Config())),
                new Pool(
                    "tuned 64, " + cores + " I/O threads",
                    rlock(new Config().setNettyThreads(cores))))),
        Contender.bare(variant, bare));
  }

  @Override
  Pipeline pipeline(Variant variant) {
    SetParams keep = keep(variant);
    return names -> {
      try (AbstractPipeline pipeline = admin.pipelined()) {
        List<Response<String>> taken =
            names.stream().map(name -> pipeline.set(name, "running", TAKE)).toList();
        pipeline.sync();
        taken.forEach(reply -> requireNonNull(reply.get(), "a fresh key was taken"));
        for (String name : names) {
          if (variant.hasWindow()) {
            pipeline.set(name, "done", keep);
          } else {
            pipeline.del(name);
          }
        }
        pipeline.sync();
      }
    };
  }

  @Override
  void clear(String contender) {
    admin.flushDB();
    registries.forEach(registry -> registry.expireUnusedOlderThan(0));
  }

  @Override
  long entries() {
    return admin.dbSize();
  }

  /** Returns ShedLock on its default pool, which is all that a lone caller needs. */
  Contender.Guard shedLock() {
    return shedLock(admin, Variant.WINDOW);
  }

  private static Contender.Guard shedLock(RedisClient jedis, Variant variant) {
    return Peers.shedLock(new JedisLockProvider(jedis, "shop"), variant);
  }

  private static Contender.Guard bare(RedisClient jedis, Variant variant) {
    SetParams keep = keep(variant);
    return (request, action) -> {
      String name = request.lockName();
      if (jedis.set(name, "running", TAKE) != null) {
        action.run();
        if (variant.hasWindow()) {
          jedis.set(name, "done", keep);
        } else {
          jedis.del(name);
        }
      }
    };
  }

  private static SetParams keep(Variant variant) {
    return SetParams.setParams().xx().px(variant.window().toMillis());
  }

  /** A stated lease spares the lock its watchdog. */
  private Contender.Guard rlock(Config config) {
    config.useSingleServer().setAddress("redis://" + url.getAuthority());
    RedissonClient redisson = Redisson.create(config);
    own(() -> redisson.shutdown(0, 5, TimeUnit.SECONDS));
    return (request, action) -> {
      RLock lock = redisson.getLock(request.lockName());
      if (lock.tryLock(0, Contender.LEASE.toSeconds(), TimeUnit.SECONDS)) {
        try {
          action.run();
        } finally {
          lock.unlock();
        }
      }
    };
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
