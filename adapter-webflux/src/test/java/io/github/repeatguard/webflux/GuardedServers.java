package io.github.repeatguard.webflux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.filter.FilterBuilder;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * The stacks on one store, which blocks for a millisecond as one across a network does, and whose
 * clock stands still. Every test also fails if anything blocks on an event loop.
 */
@Timeout(120)
abstract class GuardedServers {
  static final List<Throwable> BLOCKED = new CopyOnWriteArrayList<>();

  @TempDir Path spills;
  final AtomicInteger runs = new AtomicInteger();
  final AtomicBoolean storeDown = new AtomicBoolean();
  final LockProvider store = new Distant();

  /** Opens when a test lets its handlers go on, or when it ends. */
  final Sinks.Empty<Void> gate = Sinks.empty();

  RepeatGuard guard;

  static {
    BlockHound.builder()
        .loadIntegrations()
        // Handing a task to an executor takes its queue's lock for an instant.
        .allowBlockingCallsInside(ThreadPoolExecutor.class.getName(), "execute")
        .blockingMethodCallback(method -> BLOCKED.add(new AssertionError(method.toString())))
        .install();
  }

  @BeforeEach
  void startWithDefaults() {
    configure(policy -> policy, filter -> {});
    handle(in -> Mono.just(new Stack.Outgoing(201, "run " + runs.get())));
  }

  /** A guard closes promptly only once all its claims are settled, so this finds one that leaks. */
  @AfterEach
  void leaveNoClaimAndBlockNoLoop() throws Exception {
    openGate();
    CompletableFuture.runAsync(guard::close).get(20, TimeUnit.SECONDS);
    List<Throwable> blocked = List.copyOf(BLOCKED);
    BLOCKED.clear();
    if (!blocked.isEmpty()) {
      throw new AssertionError("An event loop blocked", blocked.get(0));
    }
  }

  void configure(UnaryOperator<Policy> policy, Consumer<FilterBuilder<?, ?>> options) {
    if (guard != null) {
      guard.close();
    }
    guard = RepeatGuard.builder().provider(store).policy(policy).build();
    Stack.reset(guard, options.andThen(filter -> filter.spillDirectory(spills)));
  }

  void handle(Function<Stack.Incoming, Mono<Stack.Outgoing>> handler) {
    Stack.handler =
        in -> {
          runs.incrementAndGet();
          return handler.apply(in);
        };
  }

  void handleSlowly() {
    handle(in -> gate.asMono().thenReturn(new Stack.Outgoing(201, "paid")));
  }

  void openGate() {
    var unused = gate.tryEmitEmpty();
  }

  static ConditionFactory eventually() {
    return await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(60));
  }

  /** Sends a request until it no longer finds its first try in progress. */
  static HttpResponse<String> onceSettled(Post post, Stack stack) {
    return eventually().until(() -> post.to(stack), reply -> !reply.body().contains("in-progress"));
  }

  static void assertRefused(Problem problem, HttpResponse<String> reply) {
    assertThat(reply.body()).contains("\"type\":\"" + problem.type() + "\"");
    assertThat(reply.statusCode()).isEqualTo(problem.status());
    assertThat(reply.headers().allValues("Content-Type"))
        .containsExactly("application/problem+json");
    assertThat(reply.headers().firstValue("Retry-After").isPresent())
        .as("says when to try again")
        .isEqualTo(problem == Problem.IN_PROGRESS || problem == Problem.STORE_FAILURE);
  }

  static void assertReplayed(String body, HttpResponse<String> reply) {
    assertThat(reply.body()).isEqualTo(body);
    assertThat(reply.headers().allValues("Idempotent-Replayed")).containsExactly("true");
  }

  private final class Distant implements LockProvider {
    private final LockProvider real = new InMemoryLockProvider(() -> Instant.EPOCH);

    private LockProvider reach() {
      LockSupport.parkNanos(1_000_000);
      if (storeDown.get()) {
        throw new StoreException("The test has turned the store off");
      }
      return real;
    }

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      return reach().acquire(key, entry, ttl);
    }

    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      return reach().replace(key, token, next, ttl);
    }

    @Override
    public void release(String key, String token) {
      reach().release(key, token);
    }

    @Override
    public Optional<Entry> read(String key) {
      return reach().read(key);
    }
  }
}
