package io.github.repeatguard.tck;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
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
import org.jspecify.annotations.Nullable;

/** One try at a case: its own keys, the calls that it made, and what it must close. */
final class Trial {
  private static final System.Logger LOG = System.getLogger("io.github.repeatguard.tck");

  /** With the lease that a guard may add to it, it is still within {@link Client#LONG}. */
  private static final Duration WINDOW = Duration.ofMinutes(8);

  interface Task<T> {
    T run(int index) throws Exception;
  }

  private record Failure(Client client, Call call) {}

  /** A namespace for guards, and with a colon the start of every key. */
  final String namespace = "tck-" + token();

  final Session session;
  final CallLog log;
  final Watchdog watchdog = new Watchdog();
  final Client a;
  final Client b;
  private final int earlierTrials;
  private final AtomicInteger keys = new AtomicInteger();
  private final Queue<Failure> failures = new ConcurrentLinkedQueue<>();
  private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();
  private volatile boolean logIsComplete = true;
  private volatile boolean ended;

  Trial(Session session, LockProvider first, LockProvider second, int earlierTrials) {
    this.session = session;
    this.log = new CallLog(session.subject.expirySlack());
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
    return client("a new client", connect(subject()::newProvider));
  }

  /** Creates a provider, which is closed when the trial ends. */
  LockProvider open(Callable<LockProvider> create) throws Exception {
    LockProvider provider = watchdog.watch("creating a provider", Watchdog.CLIENT_LIMIT, create);
    own(() -> close(provider));
    return provider;
  }

  /** Like {@link #open}, and waits for the provider's first answer. */
  LockProvider connect(Callable<LockProvider> create) throws Exception {
    return session.connect(watchdog, () -> open(create));
  }

  void close(LockProvider provider) {
    Runnable returned = watchdog.begin("close()", Watchdog.CLIENT_LIMIT);
    try {
      provider.close();
    } finally {
      returned.run();
    }
  }

  /** Returns a guard that does not depend on this JVM's settings, nor on being prompt. */
  static RepeatGuard guard(LockProvider provider, String namespace) {
    return RepeatGuard.builder()
        .settings(name -> null)
        .provider(provider)
        .namespace(namespace)
        .policy(policy -> policy.withLease(Duration.ofMinutes(1)).withWindow(WINDOW))
        .build();
  }

  RepeatGuard guard(Client client) {
    return own(guard(client.recording(), namespace));
  }

  /** Closes {@code resource} when the trial ends, before those that were owned earlier. */
  <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  /** Like {@link #own}, for a resource that the case may close first. It is closed once. */
  AutoCloseable ownUntilClosed(AutoCloseable resource) {
    own(resource);
    return () -> {
      if (owned.remove(resource)) {
        resource.close();
      }
    };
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
  static <T extends @Nullable Object> T result(Future<T> future) throws Exception {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception thrown ? thrown : e;
    }
  }

  /** Waits for a task, at most for {@code limit}, and returns whether it has ended in any way. */
  static boolean endsWithin(Future<?> future, Duration limit) throws InterruptedException {
    try {
      future.get(limit.toNanos(), TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      return future.isDone();
    }
  }

  void record(Client client, Call call) {
    log.add(call);
    if (!client.mayFail()) {
      session.slowCalls.note(client, call);
      if (call.threw() && !ended) {
        failures.add(new Failure(client, call));
      }
    }
  }

  /** Accepts that a client's calls have failed so far, since the case had cut it off. */
  void forgiveFailures(Client client) {
    failures.removeIf(failure -> failure.client.equals(client));
  }

  /** Notes that this trial's keys are also written by other means than a {@link Client}. */
  void writesOutsideTheLog() {
    logIsComplete = false;
  }

  /** Returns a call that threw while the store was prompt, even if a guard then hid that. */
  Optional<Call> unexplainedFailure() throws InterruptedException {
    if (!failures.isEmpty()) {
      // The slow call that explains a failure may be just about to return.
      Thread.sleep(500);
    }
    return failures.stream()
        .filter(
            failure ->
                !(failure.call.answer() instanceof StoreException)
                    || !session.slowCalls.explain(failure.client, failure.call))
        .map(Failure::call)
        .findFirst();
  }

  /** Throws if the calls on any key contradict the contract. */
  void requireOrderOnEveryKey() {
    if (logIsComplete) {
      log.keys().forEach(log::requireOrder);
    }
  }

  void closeOwned() {
    for (AutoCloseable resource = owned.poll(); resource != null; resource = owned.poll()) {
      closeQuietly(resource);
    }
  }

  /** Closes what the trial owns, and frees what would stay in the store for long. */
  void end() {
    ended = true;
    closeOwned();
    for (String key : log.keys()) {
      if (log.on(key).stream().anyMatch(call -> call.request().ttl().compareTo(Client.LONG) > 0)) {
        closeQuietly(() -> free(key));
      }
    }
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
