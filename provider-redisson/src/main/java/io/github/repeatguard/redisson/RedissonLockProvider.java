package io.github.repeatguard.redisson;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.redis.RedisProvider;
import io.github.repeatguard.internal.redis.Requirements;
import io.github.repeatguard.internal.redis.Topology;
import org.redisson.api.RedissonClient;

/**
 * Keeps entries in Redis 6.2 or later, or in Valkey, through Redisson. It stores the same bytes as
 * the Jedis provider, so the two exclude each other.
 */
public final class RedissonLockProvider extends RedisProvider {
  RedissonLockProvider(
      String store, Topology topology, Requirements requirements, Runnable endThreads) {
    super(store, topology, MAX_CONNECTIONS, requirements, endThreads);
  }

  /** Like {@link #of(RedissonClient, RedisOptions)}, with {@link RedisOptions#defaults}. */
  public static RedissonLockProvider of(RedissonClient client) {
    return of(client, RedisOptions.defaults());
  }

  /**
   * Borrows a client, which {@link #close} leaves open. The provider opens connections of its own
   * with the client's settings and threads.
   *
   * @throws IllegalArgumentException if the client does not come from {@code Redisson.create}
   * @throws IllegalStateException if a server answers and is unfit, such as one that evicts
   */
  public static RedissonLockProvider of(RedissonClient client, RedisOptions options) {
    return borrow(requireNonNull(client, "client"), options.requirements);
  }

  static RedissonLockProvider borrow(RedissonClient client, Requirements requirements) {
    Topology topology = BorrowedRedisson.topology(client);
    return new RedissonLockProvider(
        "Redis",
        topology,
        requirements.underSentinel(client.getConfig().isSentinelConfig()),
        () -> {});
  }
}
