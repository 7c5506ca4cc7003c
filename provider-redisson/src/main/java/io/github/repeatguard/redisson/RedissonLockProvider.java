package io.github.repeatguard.redisson;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.GroupingLockProvider;
import java.io.IOException;
import java.util.List;
import org.redisson.api.RedissonClient;

/**
 * Keeps entries in Redis 6.2 or later, or in Valkey, through Redisson. It stores the same bytes as
 * the Jedis provider, so the two exclude each other.
 */
public final class RedissonLockProvider extends GroupingLockProvider {
  private final Topology topology;
  private final Dispatcher dispatcher;
  private final Runnable endThreads;

  private RedissonLockProvider(
      String store, Topology topology, RedisOptions options, Runnable endThreads) {
    super(store, Dispatcher.limits(topology, Dispatcher.MAX_CONNECTIONS));
    this.topology = topology;
    this.endThreads = endThreads;
    dispatcher = new Dispatcher(topology, options);
    dispatcher.checkServers(this);
    if (topology.needsPolling()) {
      sweepEvery(Dispatcher.POLL_PAUSE, topology::poll);
    }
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
    Topology topology = BorrowedRedisson.topology(requireNonNull(client, "client"));
    return new RedissonLockProvider("Redis", topology, options, () -> {});
  }

  static RedissonLockProvider open(RedisUrl url) {
    OwnRedisson client = new OwnRedisson();
    Topology topology = url.topology(client::opener, RedissonWire::slotOf);
    return new RedissonLockProvider(url.toString(), topology, url.options(), client::close);
  }

  @Override
  protected void send(List<Command> batch) throws IOException {
    dispatcher.send(batch);
  }

  @Override
  protected void closeClient() {
    topology.close();
    endThreads.run();
  }
}
