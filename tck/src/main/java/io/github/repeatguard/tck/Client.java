package io.github.repeatguard.tck;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.Call.Request;
import java.time.Duration;
import java.util.Optional;

/**
 * A provider as one trial uses it: each call is timed and recorded.
 *
 * @param mayFail whether a {@link StoreException} is an answer like any other
 */
record Client(Trial trial, String name, LockProvider provider, boolean mayFail) {
  /** Outlasts any case, and is well within the hour that a child's clock is off. */
  static final Duration LONG = Duration.ofMinutes(10);

  private static final Entry NONE = new Entry("", new byte[0]);

  Client failing() {
    return new Client(trial, name, provider, true);
  }

  /** Takes a free key with a new entry, and returns that. */
  Entry hold(String key) {
    return hold(key, LONG).request().entry();
  }

  Call hold(String key, Duration ttl) {
    return acquire(key, Trial.entry(), ttl).expectWin();
  }

  Call acquire(String key, Entry entry, Duration ttl) {
    return send(new Request(Kind.ACQUIRE, key, "", entry, ttl));
  }

  Call replace(String key, String token, Entry next, Duration ttl) {
    return send(new Request(Kind.REPLACE, key, token, next, ttl));
  }

  Call release(String key, String token) {
    return send(new Request(Kind.RELEASE, key, token, NONE, Duration.ZERO));
  }

  Call read(String key) {
    return send(new Request(Kind.READ, key, "", NONE, Duration.ZERO));
  }

  /** Returns whether the key has {@code entry}. It must otherwise be free. */
  boolean sees(String key, Entry entry) {
    Call read = read(key);
    return !read.answered(Call.FREE) && read.expect(entry).answered(entry);
  }

  /** Returns this client as a provider, so that a guard's calls are recorded too. */
  LockProvider recording() {
    return new LockProvider() {
      @Override
      public Entry acquire(String key, Entry entry, Duration ttl) {
        return (Entry) Client.this.acquire(key, entry, ttl).answer();
      }

      @Override
      public boolean replace(String key, String token, Entry next, Duration ttl) {
        return Client.this.replace(key, token, next, ttl).won();
      }

      @Override
      public void release(String key, String token) {
        Client.this.release(key, token);
      }

      @Override
      public Optional<Entry> read(String key) {
        Object live = Client.this.read(key).answer();
        return live instanceof Entry entry ? Optional.of(entry) : Optional.empty();
      }
    };
  }

  private Call send(Request request) {
    long start = Time.now();
    Object answer;
    try {
      answer = answer(provider, request);
    } catch (RuntimeException e) {
      answer = e;
    }
    Call call = new Call(name, request, start, Time.now(), answer);
    trial.record(call, mayFail);
    if (answer instanceof StoreException failure) {
      if (!mayFail) {
        throw failure;
      }
    } else if (answer instanceof RuntimeException other) {
      Violation violation = call.violation("but may throw only StoreException");
      violation.initCause(other);
      throw violation;
    }
    return call;
  }

  /** Makes the call, and returns what {@link Call#answer} holds. */
  static Object answer(LockProvider provider, Request request) {
    String key = request.key();
    return switch (request.kind()) {
      case ACQUIRE ->
          requireNonNullElse(provider.acquire(key, request.entry(), request.ttl()), "null");
      case REPLACE -> provider.replace(key, request.token(), request.entry(), request.ttl());
      case RELEASE -> {
        provider.release(key, request.token());
        yield Call.RETURNED;
      }
      case READ -> provider.read(key).map(Object.class::cast).orElse(Call.FREE);
    };
  }
}
