package io.github.repeatguard.redis;

import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.redis.Deadline;
import io.github.repeatguard.internal.redis.Pool;
import io.github.repeatguard.internal.redis.Wire;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;

/**
 * Lends the connections of a borrowed client's pool, with time-outs that the client may lack. The
 * pool opens connections when it has none idle and when it gets a broken one back, and their
 * handshake may wait forever, so both happen on a thread that can be left behind.
 */
final class JedisPoolLoans implements Pool {

  private static final Duration MAX_WAIT = Duration.ofMillis(Wire.CONNECT_MILLIS);

  private final Function<String, GenericObjectPool<Connection>> source;
  private volatile @Nullable GenericObjectPool<Connection> lastUsed;

  JedisPoolLoans(Function<String, GenericObjectPool<Connection>> source) {
    this.source = source;
  }

  @Override
  public Loan borrow(String key) throws IOException {
    GenericObjectPool<Connection> pool = source.apply(key);
    lastUsed = pool;
    return new Lent(pool, pool.getNumIdle() > 0 ? take(pool) : takeOnAnotherThread(pool));
  }

  @Override
  public void dropIdle() {
    GenericObjectPool<Connection> pool = lastUsed;
    if (pool != null) {
      pool.clear();
    }
  }

  private static Connection take(GenericObjectPool<Connection> pool) throws IOException {
    try {
      return pool.borrowObject(MAX_WAIT);
    } catch (NoSuchElementException e) {
      throw new IOException(
          "the Jedis pool had no free connection. Raise its maxTotal, or give RepeatGuard a URL.",
          e);
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new IOException(e.getMessage(), e);
    }
  }

  private static Connection takeOnAnotherThread(GenericObjectPool<Connection> pool)
      throws IOException {
    CompletableFuture<Connection> taken = new CompletableFuture<>();
    Deadline.startThread(
        () -> {
          try {
            Connection connection = take(pool);
            if (!taken.complete(connection)) {
              pool.returnObject(connection);
            }
          } catch (IOException e) {
            taken.completeExceptionally(e);
          }
        });
    try {
      return taken.orTimeout(Wire.REPLY_MILLIS, TimeUnit.MILLISECONDS).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof IOException failure
          ? failure
          : new SocketTimeoutException("no connection in time");
    }
  }

  private static final class Lent implements Loan {
    private final GenericObjectPool<Connection> pool;
    private final Connection connection;
    private final Wire wire;
    private final int ownTimeout;

    Lent(GenericObjectPool<Connection> pool, Connection connection) {
      this.pool = pool;
      this.connection = connection;
      wire = new JedisWire(connection, () -> JedisVersions.forceDisconnect(connection));
      ownTimeout = connection.getSoTimeout();
      connection.setSoTimeout(Wire.REPLY_MILLIS);
    }

    @Override
    public Wire wire() {
      return wire;
    }

    @Override
    public void end(boolean reusable) {
      if (reusable && connection.isConnected()) {
        connection.setSoTimeout(ownTimeout);
        pool.returnObject(connection);
      } else {
        wire.discard();
        Deadline.startThread(this::invalidate);
      }
    }

    private void invalidate() {
      try {
        pool.invalidateObject(connection);
      } catch (Exception e) {
        Log.debug("The Jedis pool could not replace a connection", e);
      }
    }
  }
}
