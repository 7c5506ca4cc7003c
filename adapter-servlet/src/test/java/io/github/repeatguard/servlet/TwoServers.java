package io.github.repeatguard.servlet;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import jakarta.servlet.DispatcherType;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Two servers of one kind, each with its own guard and filter, on one store. The store's clock
 * moves only when a test moves it, so no window passes by accident.
 */
@ParameterizedClass
@EnumSource(Engine.class)
@Timeout(120)
abstract class TwoServers {
  static final Call ORDER = Call.post("/orders").by("ann");
  static final Call KEYED = ORDER.key("k1");

  private static final Map<Engine, List<Site>> SITES = new EnumMap<>(Engine.class);

  @Parameter Engine engine;
  @TempDir Path spills;

  Site one;
  Site two;
  final AtomicInteger runs = new AtomicInteger();
  final AtomicBoolean storeDown = new AtomicBoolean();

  /** Opens when a test lets its handlers go on, or when it ends. */
  final CountDownLatch gate = new CountDownLatch(1);

  private final AtomicLong nanos = new AtomicLong();
  final LockProvider store =
      new Switchable(new InMemoryLockProvider(() -> Instant.EPOCH.plusNanos(nanos.get())));
  private final List<RepeatGuard> guards = new ArrayList<>();

  @BeforeEach
  void startServers() throws Exception {
    if (!SITES.containsKey(engine)) {
      SITES.put(engine, List.of(new Site(engine), new Site(engine)));
    }
    one = SITES.get(engine).get(0);
    two = SITES.get(engine).get(1);
    before((request, response) -> {});
    filter(builder -> builder);
    handle((request, response) -> response.getWriter().print("run " + runs.get()));
  }

  /** A guard closes promptly only once all its claims are settled, so this finds one that leaks. */
  @AfterEach
  void leaveNoClaimAndNoFile() throws Exception {
    gate.countDown();
    CompletableFuture.runAsync(() -> guards.forEach(RepeatGuard::close)).get(20, TimeUnit.SECONDS);
    eventually().untilAsserted(() -> assertThat(spillFiles()).isEmpty());
  }

  void filter(UnaryOperator<RepeatGuardFilter.Builder> options) {
    filter(policy -> policy, options);
  }

  void filter(UnaryOperator<Policy> policy, UnaryOperator<RepeatGuardFilter.Builder> options) {
    for (Site site : List.of(one, two)) {
      RepeatGuard guard = RepeatGuard.builder().provider(store).policy(policy).build();
      guards.add(guard);
      site.filter =
          options
              .apply(
                  RepeatGuardFilter.builder(guard).formTokenPaths("/form/*").spillDirectory(spills))
              .build();
    }
  }

  void before(Site.Handler front) {
    one.before = front;
    two.before = front;
  }

  /** Sets the handler of all but GET requests, and counts its first dispatches. */
  void handle(Site.Handler handler) {
    one.handler =
        (request, response) -> {
          if (!request.getMethod().equals("GET")
              || request.getDispatcherType() != DispatcherType.REQUEST) {
            if (request.getDispatcherType() == DispatcherType.REQUEST) {
              runs.incrementAndGet();
            }
            handler.handle(request, response);
          }
        };
    two.handler = one.handler;
  }

  /** Makes the handler wait at the gate, and then name its user. */
  void handleSlowly() {
    handle(
        (request, response) -> {
          gate.await();
          response.getWriter().print("for " + request.getHeader("X-User"));
        });
  }

  void awaitRuns(int count) {
    eventually().until(() -> runs.get() >= count);
  }

  /** Sends a call until it no longer finds its first try in progress. */
  Call.Reply onceSettled(Call call) {
    return eventually().until(() -> call.to(two), reply -> !is(Refusal.IN_PROGRESS, reply));
  }

  void pass(Duration time) {
    nanos.addAndGet(time.toNanos());
  }

  /** Lists the spill files that have a name, and on Linux also those that are only held open. */
  List<String> spillFiles() {
    List<String> found = new ArrayList<>(List.of(spills.toFile().list()));
    for (File open : requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
      try {
        Path target = Files.readSymbolicLink(open.toPath());
        if (target.startsWith(spills)) {
          found.add(target.toString());
        }
      } catch (IOException closedMeanwhile) {
        // It is no longer open.
      }
    }
    return found;
  }

  static ConditionFactory eventually() {
    return await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(25));
  }

  static boolean is(Refusal refusal, Call.Reply reply) {
    return reply.status() == refusal.status() && reply.body().contains(refusal.type());
  }

  static void assertRefused(Refusal refusal, Call.Reply reply) {
    assertThat(reply.body()).contains("\"type\":\"" + refusal.type() + "\"");
    assertThat(reply.status()).isEqualTo(refusal.status());
    assertThat(reply.header("Content-Type")).isEqualTo("application/problem+json");
  }

  static void assertReplayed(String body, Call.Reply reply) {
    assertThat(reply.text()).isEqualTo(body);
    assertThat(reply.replayed()).as("marked as a replay").isTrue();
  }

  private final class Switchable implements LockProvider {
    private final LockProvider real;

    Switchable(LockProvider real) {
      this.real = real;
    }

    private LockProvider up() {
      if (storeDown.get()) {
        throw new StoreException("The test has turned the store off");
      }
      return real;
    }

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      return up().acquire(key, entry, ttl);
    }

    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      return up().replace(key, token, next, ttl);
    }

    @Override
    public void release(String key, String token) {
      up().release(key, token);
    }

    @Override
    public Optional<Entry> read(String key) {
      return up().read(key);
    }
  }
}
