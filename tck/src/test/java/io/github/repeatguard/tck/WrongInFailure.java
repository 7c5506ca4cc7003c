package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.ToyStore.Channel;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.ToyStore.Request;
import io.github.repeatguard.tck.Wrong.Breaks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Providers that go wrong in an outage, on an interrupt or when closed. */
final class WrongInFailure {
  private WrongInFailure() {}

  @Breaks(value = Rule.ISOLATION, in = "one failing command")
  static final class FailsTheBatchWithOneCommand extends Toy {
    private volatile long failures;

    @Override
    Entry exchange(Request request) {
      long before = failures;
      Entry live;
      try {
        live = super.exchange(request);
      } catch (StoreException e) {
        failures = System.nanoTime();
        throw e;
      }
      travel();
      if (failures != before) {
        throw new StoreException("The batch was rolled back");
      }
      return live;
    }
  }

  @Breaks(value = Rule.ISOLATION, in = "one blocked key")
  static final class LetsOneKeyTakeTheWholePool extends Toy {
    private final Semaphore pool = new Semaphore(4, true);

    @Override
    Entry exchange(Request request) {
      pool.acquireUninterruptibly();
      try {
        return super.exchange(request);
      } finally {
        pool.release();
      }
    }
  }

  @Breaks(value = Rule.ISOLATION, in = "one blocked key")
  static final class TakesOneTimeoutForAnOutage extends Toy {
    private volatile long shutUntil;

    @Override
    Entry exchange(Request request) {
      if (Time.now() < shutUntil) {
        throw new StoreException("The circuit is open");
      }
      return super.exchange(request);
    }

    @Override
    Entry failed(Request request, Channel channel, IOException cause) {
      shutUntil = Time.after(Duration.ofSeconds(1));
      return super.failed(request, channel, cause);
    }
  }

  @Breaks(Rule.OUTAGE)
  static final class ReportsAnOutageAsHeld extends Toy {

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      try {
        return super.acquire(key, entry, ttl);
      } catch (StoreException e) {
        return new Entry("unknown", new byte[0]);
      }
    }
  }

  @Breaks(Rule.OUTAGE)
  static final class ReportsAnOutageAsFree extends Toy {

    @Override
    public Optional<Entry> read(String key) {
      try {
        return super.read(key);
      } catch (StoreException e) {
        return Optional.empty();
      }
    }
  }

  @Breaks(Rule.OUTAGE)
  static final class LeaksItsClientsException extends Toy {

    @Override
    Entry failed(Request request, Channel channel, IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  @Breaks(value = Rule.OUTAGE, in = "the store is silent")
  static final class HasNoTimeout extends Toy {

    @Override
    int timeoutMillis() {
      return 0;
    }
  }

  @Breaks(Rule.RECOVERY)
  static final class DoesNotReconnect extends Toy {

    @Override
    Entry failed(Request request, Channel channel, IOException cause) {
      close();
      return super.failed(request, channel, cause);
    }
  }

  @Breaks(value = Rule.RECOVERY, in = "after silence")
  static final class KeepsAConnectionThatTimedOut extends Toy {

    @Override
    Entry failed(Request request, Channel channel, IOException cause) {
      if (cause instanceof SocketTimeoutException && channel != null) {
        idle.add(channel);
        throw new StoreException("Timed out", cause);
      }
      return super.failed(request, channel, cause);
    }
  }

  @Breaks(value = Rule.RECOVERY, in = "it was down at the start")
  static final class ConnectsWhenItIsCreated extends Toy {
    @Override
    Toy connectTo(InetSocketAddress store) {
      super.connectTo(store).read("tck-ping");
      return this;
    }
  }

  @Breaks(value = Rule.LOST_REPLY, in = "the TTL went with it")
  static final class SetsTheTtlWithASecondCommand extends Toy {
    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      Entry live = super.acquire(key, entry, LONG);
      return live.equals(entry) ? send(Op.REPLACE, key, entry.token(), entry, ttl) : live;
    }
  }

  @Breaks(value = Rule.LOST_REPLY, in = "the key has moved on")
  static final class UndoesAFailedAcquireByKey extends Toy {
    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      try {
        return super.acquire(key, entry, ttl);
      } catch (StoreException e) {
        send(Op.DELETE, key);
        throw e;
      }
    }
  }

  @Breaks(Rule.LOST_REPLY)
  static final class ReportsALostReplyAsRefused extends Toy {

    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      try {
        return super.replace(key, token, next, ttl);
      } catch (StoreException e) {
        return false;
      }
    }
  }

  @Breaks(value = Rule.LOST_REPLY, in = "the key has moved on")
  static final class RetriesAReleaseAsADelete extends Toy {

    @Override
    public void release(String key, String token) {
      try {
        super.release(key, token);
      } catch (StoreException e) {
        send(Op.DELETE, key);
      }
    }
  }

  @Breaks(Rule.INTERRUPT)
  static final class SwallowsAnInterrupt extends Toy {

    @Override
    Entry exchange(Request request) {
      if (Thread.interrupted()) {
        throw new StoreException("Interrupted");
      }
      return super.exchange(request);
    }
  }

  @Breaks(Rule.INTERRUPT)
  static final class LetsAnInterruptBreakThePool extends Toy {

    @Override
    Entry exchange(Request request) {
      if (Thread.currentThread().isInterrupted()) {
        idle.forEach(Trial::closeQuietly);
      }
      return super.exchange(request);
    }
  }

  @Breaks(Rule.CLOSE)
  static final class ThrowsOnASecondClose extends Toy {

    @Override
    public void close() {
      if (closed) {
        throw new IllegalStateException("Already closed");
      }
      super.close();
    }
  }

  @Breaks(Rule.CLOSE)
  static final class LeavesAThreadRunning extends Toy {
    LeavesAThreadRunning() {
      Link.spawn(() -> Thread.sleep(Duration.ofMinutes(3).toMillis()));
    }
  }

  /** {@link ToyTck} does the closing, since only it lends a client. */
  @Breaks(value = Rule.CLOSE, in = "a borrowed client")
  static final class ClosesABorrowedClient extends Toy {}
}
