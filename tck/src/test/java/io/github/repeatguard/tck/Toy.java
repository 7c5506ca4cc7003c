package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.ToyStore.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.ToyStore.Channel;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.ToyStore.Request;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/** A sound provider for a {@link ToyStore}. Each wrong one overrides a little of it. */
class Toy implements LockProvider {
  private static final long GAP_NANOS = 1000 * Long.getLong("gap.micros", 200);

  final Queue<Channel> idle = new ConcurrentLinkedQueue<>();
  volatile boolean closed;
  private volatile InetSocketAddress address;

  /** The gap between a check and an act. The shorter it is, the harder it is to hit. */
  static void travel() {
    LockSupport.parkNanos(GAP_NANOS);
  }

  static boolean has(Entry live, String token) {
    return live.token().equals(token);
  }

  Toy connectTo(InetSocketAddress store) {
    address = store;
    Link.spawn(
        () -> {
          for (Thread.sleep(1000); !closed; Thread.sleep(1000)) {
            try {
              sweep();
            } catch (RuntimeException down) {
              // The next sweep makes up for it.
            }
          }
        });
    return this;
  }

  @Override
  public Entry acquire(String key, Entry entry, Duration ttl) {
    return send(Op.ACQUIRE, key, "", entry, ttl);
  }

  @Override
  public boolean replace(String key, String token, Entry next, Duration ttl) {
    return has(send(Op.REPLACE, key, token, next, ttl), next.token());
  }

  @Override
  public void release(String key, String token) {
    send(Op.RELEASE, key, token, NONE, Duration.ZERO);
  }

  @Override
  public Optional<Entry> read(String key) {
    return Optional.of(send(Op.READ, key)).filter(live -> !live.equals(NONE));
  }

  @Override
  public void close() {
    closed = true;
    for (Channel next = idle.poll(); next != null; next = idle.poll()) {
      try (Channel channel = next) {
        channel.write(new Request(Op.GOODBYE, "", "", NONE, 0, 0));
      } catch (IOException gone) {
        // There is nobody left to tell.
      }
    }
  }

  void sweep() {
    send(Op.SWEEP, "");
  }

  final int port() {
    return address.getPort();
  }

  final List<String> expiredFor(Duration atLeast) {
    return keys(send(Op.LIST, "", "", NONE, atLeast));
  }

  static List<String> keys(Entry listed) {
    return new String(listed.value(), UTF_8).lines().toList();
  }

  final void deleteAll(List<String> keys) {
    Entry listed = new Entry("", String.join("\n", keys).getBytes(UTF_8));
    send(Op.DELETE_ALL, "", "", listed, Duration.ZERO);
  }

  String key(String key) {
    return key;
  }

  Entry entry(Entry entry) {
    return entry;
  }

  long millis(Duration ttl) {
    return ttl.toMillis();
  }

  long now(Op op) {
    return ToyStore.OWN_CLOCK;
  }

  int timeoutMillis() {
    return 3000;
  }

  Entry failed(Request request, Channel channel, IOException cause) {
    if (channel != null) {
      Trial.closeQuietly(channel);
    }
    throw new StoreException("The toy store failed", cause);
  }

  final Entry put(String key, Entry entry, Duration ttl) {
    return send(Op.PUT, key, "", entry, ttl);
  }

  final Entry send(Op op, String key) {
    return send(op, key, "", NONE, Duration.ZERO);
  }

  final Entry send(Op op, String key, String token, Entry entry, Duration ttl) {
    return exchange(new Request(op, key(key), token, entry(entry), millis(ttl), now(op)));
  }

  Entry exchange(Request request) {
    if (closed) {
      throw new StoreException("The client is closed");
    }
    Channel channel = idle.poll();
    Entry live;
    try {
      channel = channel != null ? channel : open();
      channel.write(request);
      live = channel.readEntry();
    } catch (IOException e) {
      return failed(request, channel, e);
    }
    idle.add(channel);
    if (live.equals(ToyStore.ERROR)) {
      throw new StoreException("The key is broken");
    }
    return live;
  }

  private Channel open() throws IOException {
    Socket socket = new Socket();
    socket.connect(address, timeoutMillis());
    socket.setSoTimeout(timeoutMillis());
    return new Channel(socket);
  }
}
