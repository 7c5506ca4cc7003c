package io.github.repeatguard.tck;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** One try at a case: its own keys, the calls that it made, and what it must close. */
final class Trial {
  private static final System.Logger LOG = System.getLogger("io.github.repeatguard.tck");
  private static final int CALLS_SHOWN = 12;

  /** Ends a guard's loop that waits for a write which the provider never makes. */
  private static final int MOST_CALLS = 20_000;

  interface Task<T> {
    T run(int index) throws Exception;
  }

  /** A namespace for guards, and with a colon the start of every key. */
  final String namespace = "tck-" + token();

  final Session session;
  final Client a;
  final Client b;
  private final int earlierTrials;
  private final long began = Time.now();
  private final AtomicInteger keys = new AtomicInteger();
  private final AtomicInteger callCount = new AtomicInteger();
  private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
  private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();

  Trial(Session session, LockProvider first, LockProvider second, int earlierTrials) {
    this.session = session;
    this.earlierTrials = earlierTrials;
    this.a = client("client A", first);
    this.b = client("client B", second);
  }

  static String token() {
    return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  }

  static Entry entry() {
    return entry(token());
  }

  /** Returns an entry with a value that no other has. */
  static Entry entry(String token) {
    return new Entry(token, token().getBytes(UTF_8));
  }

  LockProviderTck subject() {
    return session.subject;
  }

  String key() {
    return namespace + ":" + keys.incrementAndGet();
  }

  /**
   * Returns a TTL that grows from trial to trial, by whole seconds so that rounding still shows.
   */
  Duration stretch(long millis) {
    return Duration.ofMillis(millis).plusSeconds((1L << earlierTrials) - 1);
  }

  Client client(String name, LockProvider provider) {
    return new Client(this, name, provider, false);
  }

  Client either(int index) {
    return index % 2 == 0 ? a : b;
  }

  /** Returns a connected client that no other case uses. */
  Client ownClient() throws Exception {
    return client("a new client", own(session.connect(subject()::newProvider)));
  }

  /** Returns a guard that does not depend on this JVM's settings, nor on being prompt. */
  static RepeatGuard guard(LockProvider provider, String namespace) {
    return RepeatGuard.builder()
        .settings(name -> null)
        .provider(provider)
        .namespace(namespace)
        .policy(policy -> policy.withLease(Duration.ofMinutes(1)).withWindow(Client.LONG))
        .build();
  }

  RepeatGuard guard(LockProvider provider) {
    return own(guard(provider, namespace));
  }

  /** Closes {@code resource} when the trial ends, before those that were owned earlier. */
  <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  <T> Future<T> start(Callable<T> task) {
    Future<T> future = session.threads.submit(task);
    own(() -> future.cancel(true));
    return future;
  }

  /** Runs tasks on threads that set off at once, and waits for all of them. */
  <T> List<T> together(int count, Task<T> task) throws Exception {
    CountDownLatch ready = new CountDownLatch(count);
    List<Callable<T>> tasks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int index = i;
      tasks.add(
          () -> {
            ready.countDown();
            ready.await();
            return task.run(index);
          });
    }
    List<T> results = new ArrayList<>();
    Exception failure = null;
    for (Future<T> future : session.threads.invokeAll(tasks)) {
      try {
        results.add(result(future));
      } catch (Exception e) {
        failure = failure == null || e instanceof Violation ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
    return results;
  }

  /** Waits for a task, and throws what it threw. */
  static <T> T result(Future<T> future) throws Exception {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception thrown ? thrown : e;
    }
  }

  /** Like {@link #result(Future)}, for a task that has hung if it outlasts {@code deadline}. */
  static <T> T result(Future<T> future, long deadline, String hung) throws Exception {
    try {
      future.get(deadline - Time.now(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new Violation(hung);
    } catch (ExecutionException e) {
      // Unwrapped below.
    }
    return result(future);
  }

  void record(Call call, boolean mayFail) {
    if (callCount.incrementAndGet() > MOST_CALLS) {
      throw call.violation("and after " + MOST_CALLS + " calls the case is getting nowhere");
    }
    calls.add(call);
    if (!mayFail) {
      session.noteSpeed(call);
    }
  }

  /** Returns whether the healthy store has been slow enough for a client to time out. */
  boolean storeWasSlow() {
    return session.wasSlowSince(began);
  }

  List<Call> callsOn(String key) {
    return calls.stream()
        .filter(call -> call.request().key().equals(key))
        .sorted(Comparator.comparingLong(Call::start))
        .toList();
  }

  /** Returns the first and the latest calls on a key, a line for each. */
  String transcript(String key) {
    List<Call> shown = new ArrayList<>(callsOn(key));
    int all = shown.size();
    if (all > CALLS_SHOWN) {
      shown.subList(2, all - CALLS_SHOWN + 2).clear();
    }
    return all == 0
        ? ""
        : "\n%s of the %s calls on the key %s:%s".formatted(shown.size(), all, key, lines(shown));
  }

  String lines(List<Call> shown) {
    return shown.stream()
        .map(
            call ->
                "\n  %.3f to %.3f ms: %s"
                    .formatted((call.start() - began) / 1e6, (call.end() - began) / 1e6, call))
        .collect(joining());
  }

  /** Frees what would stay in the store for long, and closes what the trial owns. */
  void end() {
    owned.forEach(Trial::closeQuietly);
    calls.stream()
        .map(Call::request)
        .filter(request -> request.ttl().compareTo(Client.LONG) > 0)
        .map(Call.Request::key)
        .distinct()
        .forEach(key -> closeQuietly(() -> free(key)));
  }

  /** A failure in cleaning up must not hide a verdict. */
  static void closeQuietly(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception e) {
      LOG.log(Level.WARNING, "Could not clean up after a case: {0}", e.toString());
    }
  }

  private void free(String key) {
    a.provider().read(key).ifPresent(live -> a.provider().release(key, live.token()));
  }
}
