package io.github.repeatguard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Scheduler.Work;
import io.github.repeatguard.Stored.State;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.GroupingLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A provider as the guard sees it: in one namespace, timed for the listeners, working on an
 * interrupted thread, and failing with nothing but {@link StoreException}.
 */
final class Store {
  private static final byte[] HOST = hostName();

  private final LockProvider provider;
  private final boolean owned;
  private final String namespace;
  private final Events events;
  private final Scheduler scheduler;
  private final Tokens tokens = new Tokens();

  Store(
      LockProvider provider, boolean owned, String namespace, Events events, Scheduler scheduler) {
    this.provider = provider;
    this.owned = owned;
    this.namespace = namespace;
    this.events = events;
    this.scheduler = scheduler;
  }

  Slot slot(Key key) {
    return new Slot(key, requireNonNull(key, "key").in(namespace));
  }

  /** Returns a slot of the guard's own, whose calls are reported under {@code key}. */
  Slot slot(Key key, String name) {
    return new Slot(key, namespace + ":" + name);
  }

  String newToken() {
    return tokens.next();
  }

  void close() {
    if (owned) {
      provider.close();
    }
  }

  @Override
  public String toString() {
    return provider.getClass().getSimpleName() + ", namespace " + namespace;
  }

  private static byte[] hostName() {
    try {
      byte[] name = InetAddress.getLocalHost().getHostName().getBytes(UTF_8);
      return Arrays.copyOf(name, Math.min(name.length, 255));
    } catch (UnknownHostException e) {
      return "unknown".getBytes(UTF_8);
    }
  }

  /** One key's place in the store. */
  final class Slot {
    final Key key;
    final String name;

    private Slot(Key key, String name) {
      this.key = key;
      this.name = name;
    }

    /** Returns a value that this node writes now for this key. */
    Stored value(State state, byte[] result) {
      return new Stored(state, scheduler.epochMicros(), HOST, key.fingerprint(), result);
    }

    Stored decode(Entry entry) {
      return Stored.decode(name, entry.value());
    }

    Entry acquire(Entry entry, Duration ttl) {
      return call(() -> provider.acquire(name, entry, ttl));
    }

    boolean replace(String token, Entry next, Duration ttl) {
      return call(() -> provider.replace(name, token, next, ttl));
    }

    void release(String token) {
      call(
          () -> {
            provider.release(name, token);
            return true;
          });
    }

    Optional<Entry> read() {
      return call(() -> provider.read(name));
    }

    /** Extends an entry without blocking, if still wanted. A failure gives no answer. */
    void renew(Entry entry, Duration ttl, BooleanSupplier wanted, Consumer<Boolean> answer) {
      if (provider instanceof GroupingLockProvider grouping) {
        long start = scheduler.nanoTime();
        var unused =
            grouping
                .replaceAsync(name, entry.token(), entry, ttl)
                .whenComplete(
                    (renewed, failure) -> {
                      if (failure == null) {
                        answer.accept(renewed);
                        answered(start);
                      } else {
                        failed(Run.unwrap(failure));
                      }
                    });
        return;
      }
      scheduler.execute(
          Work.RENEWAL,
          () -> {
            try {
              if (wanted.getAsBoolean()) {
                answer.accept(replace(entry.token(), entry, ttl));
              }
            } catch (StoreException expected) {
              // The listeners have heard, and the lease tries again by its own timer.
            }
          });
    }

    private <T> T call(Supplier<T> call) {
      boolean interrupted = Thread.interrupted();
      long start = events.isHeard() ? scheduler.nanoTime() : 0;
      try {
        T answer = requireNonNull(call.get(), "the provider returned null");
        answered(start);
        return answer;
      } catch (Exception e) {
        throw failed(e);
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }

    private void answered(long start) {
      if (events.isHeard()) {
        Duration time = Duration.ofNanos(scheduler.nanoTime() - start);
        events.publish(listener -> listener.onStoreCall(key, time));
      }
    }

    private StoreException failed(Throwable cause) {
      StoreException failure =
          cause instanceof StoreException known
              ? known
              : new StoreException("The store failed on " + name + ": " + cause, cause);
      events.publish(listener -> listener.onStoreFailure(key, failure));
      return failure;
    }
  }
}
