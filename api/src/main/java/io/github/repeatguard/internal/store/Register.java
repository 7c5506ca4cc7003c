package io.github.repeatguard.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.Key;
import io.github.repeatguard.Policy;
import io.github.repeatguard.internal.event.Events;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One key's place in the store. Its calls are timed for the listeners, and their stages fail with
 * nothing but {@link StoreException}.
 */
public final class Register {
  private static final byte[] HOST = hostName();

  public final Key key;
  public final String name;
  private final KeyAccess.Address address;
  private final Events events;
  private final Scheduler scheduler;

  Register(Key key, KeyAccess.Address address, Events events, Scheduler scheduler) {
    this.key = key;
    this.name = address.name();
    this.address = address;
    this.events = events;
    this.scheduler = scheduler;
  }

  /** Returns the same register, with calls that no listener hears of. */
  public Register unreported() {
    return new Register(key, address, new Events(List.of(), scheduler), scheduler);
  }

  /** Returns the key that a tenant's id has with no tenant, or else null. */
  public @Nullable Key withoutTenant() {
    return address.withoutTenant();
  }

  public Duration window(Policy policy) {
    return address.byId() ? policy.idWindow() : policy.contentWindow();
  }

  /** Returns a value that this node writes now for this key. */
  public Stored value(State state, byte[] result) {
    return new Stored(state, scheduler.epochMicros(), HOST, address.fingerprint(), result);
  }

  /** Returns the value of an ending that is not free. */
  public Stored value(Ending ending, Duration window) {
    return new Stored(
        requireNonNull(ending.state()),
        scheduler.epochMicros(),
        window,
        HOST,
        address.fingerprint(),
        ByteBuffer.wrap(ending.result()));
  }

  public Entry entry(String token, Ending ending, Duration window) {
    return new Entry(token, value(ending, window).encode());
  }

  public Entry entry(String token, State state, byte[] result) {
    return new Entry(token, value(state, result).encode());
  }

  public Stored decode(Entry entry) {
    return Stored.decode(name, entry.value());
  }

  public boolean isSameRequest(Stored value) {
    return value.hasFingerprint(address.fingerprint());
  }

  public CompletableFuture<Entry> acquire(Route route, Entry entry, Duration ttl) {
    return call(route, Command.acquire(name, entry, ttl), sent -> requireNonNull(sent.live()));
  }

  public CompletableFuture<Boolean> replace(Route route, String token, Entry next, Duration ttl) {
    return call(route, Command.replace(name, token, next, ttl), Command::applied);
  }

  public CompletableFuture<Boolean> release(Route route, String token) {
    return call(route, Command.release(name, token), Command::applied);
  }

  public CompletableFuture<Optional<Entry>> read(Route route) {
    return call(route, Command.read(name), sent -> Optional.ofNullable(sent.live()));
  }

  @Override
  public String toString() {
    return key.reference();
  }

  private <T> CompletableFuture<T> call(Route route, Command command, Function<Command, T> answer) {
    if (!events.isHeard()) {
      return route.send(command).thenApply(sent -> answerOf(sent, answer));
    }
    long start = scheduler.nanoTime();
    return route
        .send(command)
        .thenApply(
            sent -> {
              try {
                T value = answerOf(sent, answer);
                Duration time = Duration.ofNanos(scheduler.nanoTime() - start);
                events.publish(listener -> listener.onStoreCall(key, time));
                return value;
              } catch (StoreException e) {
                events.publish(listener -> listener.onStoreFailure(key, e));
                throw e;
              }
            });
  }

  /** A provider's message names a key as the store has it, which an operator cannot look up. */
  private <T> T answerOf(Command sent, Function<Command, T> answer) {
    try {
      return answer.apply(sent);
    } catch (StoreException e) {
      String message = String.valueOf(e.getMessage());
      if (!message.contains(name)) {
        throw e;
      }
      message += " (key " + this + ")";
      throw e instanceof UnreadableEntryException
          ? new UnreadableEntryException(message)
          : new StoreException(message, requireNonNullElse(e.getCause(), e));
    }
  }

  private static byte[] hostName() {
    try {
      byte[] name = InetAddress.getLocalHost().getHostName().getBytes(UTF_8);
      return Arrays.copyOf(name, Math.min(name.length, 255));
    } catch (UnknownHostException e) {
      return "unknown".getBytes(UTF_8);
    }
  }
}
