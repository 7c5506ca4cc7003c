package io.github.repeatguard.tck;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.Call.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * A provider as one trial uses it: each call is timed and recorded.
 *
 * @param mayFail whether a {@link StoreException} is an answer like any other
 */
record Client(Trial trial, String name, LockProvider provider, boolean mayFail) {
  /** Outlasts any case, and is well within the hour that a child's clock is off. */
  static final Duration LONG = Duration.ofMinutes(10);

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
    return send(Request.release(key, token));
  }

  Call read(String key) {
    return send(Request.read(key));
  }

  List<Call> submitAndWait(List<Request> requests) throws Exception {
    List<Call> calls = answers(requests, submit(requests));
    calls.forEach(this::throwIfUnexpected);
    return calls;
  }

  /** Returns the calls to come. Each ends normally, whether its command is answered or failed. */
  List<CompletableFuture<Call>> submit(List<Request> requests) {
    return submit(requests, trial.session.threads);
  }

  private List<CompletableFuture<Call>> submit(List<Request> requests, Executor blocking) {
    long start = Time.now();
    List<Command> commands = new ArrayList<>();
    List<CompletableFuture<Call>> calls = new ArrayList<>();
    for (Request request : requests) {
      trial.log.begin(request.key());
      Command command = request.toCommand();
      commands.add(command);
      calls.add(
          command
              .whenAnswered()
              .thenApply(answered -> record(request, start, Call.answerOf(answered)))
              .toCompletableFuture());
    }
    Runnable returned = trial.watchdog.begin("submit()", Watchdog.CALL_LIMIT);
    try {
      provider.submit(List.copyOf(commands), blocking);
    } finally {
      returned.run();
    }
    return calls;
  }

  /** Waits for what {@link #submit} returned. */
  static List<Call> answers(List<Request> requests, List<CompletableFuture<Call>> calls)
      throws InterruptedException {
    for (int i = 0; i < calls.size(); i++) {
      Violation.unless(
          Trial.endsWithin(calls.get(i), Watchdog.CALL_LIMIT),
          "%s s after submit(), %s had neither an answer nor a failure"
              .formatted(Watchdog.CALL_LIMIT.toSeconds(), requests.get(i)));
    }
    return calls.stream().map(CompletableFuture::join).toList();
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

      @Override
      public void submit(List<Command> commands, Executor blocking) {
        List<CompletableFuture<Call>> calls =
            Client.this.submit(commands.stream().map(Request::of).toList(), blocking);
        for (int i = 0; i < calls.size(); i++) {
          Command command = commands.get(i);
          var unused = calls.get(i).thenAccept(call -> call.passOnTo(command));
        }
      }
    };
  }

  private Call send(Request request) {
    trial.log.begin(request.key());
    Runnable returned = trial.watchdog.begin(request, Watchdog.CALL_LIMIT);
    long start = Time.now();
    Object answer;
    try {
      answer = answer(provider, request);
    } catch (RuntimeException e) {
      answer = e;
    }
    Call call = record(request, start, answer);
    returned.run();
    throwIfUnexpected(call);
    return call;
  }

  private Call record(Request request, long start, Object answer) {
    Call call = new Call(name, request, start, Time.now(), answer);
    trial.record(this, call);
    return call;
  }

  private void throwIfUnexpected(Call call) {
    if (call.answer() instanceof StoreException failure) {
      if (!mayFail) {
        throw failure;
      }
    } else if (call.answer() instanceof RuntimeException other) {
      Violation violation = call.violation("but may throw only StoreException");
      violation.initCause(other);
      throw violation;
    }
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
