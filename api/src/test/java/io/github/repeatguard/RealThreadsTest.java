package io.github.repeatguard;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InProgress;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.spi.InMemoryLockProvider;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a fake clock cannot show: the guard's own threads, interrupts and memory. */
@Timeout(180)
class RealThreadsTest {
  private static final Duration PATIENCE = ofSeconds(90);
  private final InMemoryLockProvider store = new InMemoryLockProvider();

  @AfterEach
  void closeStore() {
    store.close();
  }

  @Test
  void blockedListenersAndCallbacksDelayNoCallAndNoRenewal() {
    CompletableFuture<Void> unblock = new CompletableFuture<>();
    AtomicInteger blocked = new AtomicInteger();
    Runnable block =
        () -> {
          blocked.incrementAndGet();
          unblock.join();
          throw new IllegalStateException("and then it throws");
        };
    Listener listener =
        new Listener() {
          @Override
          public void onOutcome(Key key, Outcome<?> outcome) {
            block.run();
          }
        };
    try (RepeatGuard guard = RepeatGuard.builder().provider(store).listener(listener).build()) {
      for (int i = 0; i < 50; i++) {
        Key key = Key.of("lost", i);
        try (Claim<Void> claim = (Claim<Void>) guard.tryAcquire(key)) {
          claim.onLost(block);
          guard.forceRelease(key);
        }
      }
      assertThat(guard.tryRun(Key.of("call"), () -> 1)).isEqualTo(new Ran<>(1, true));
      await().atMost(PATIENCE).until(() -> blocked.get() > 16);
      Claim<Void> other =
          (Claim<Void>) guard.with(p -> p.withLease(ofSeconds(3))).tryAcquire(Key.of("kept"));
      await().during(ofSeconds(4)).atMost(PATIENCE).until(other::isHeld);
      assertThat(other.complete().confirmed()).isTrue();
      unblock.complete(null);
      await().atMost(PATIENCE).untilAsserted(() -> assertThat(blocked).hasValue(52));
    }
  }

  @Test
  void anInterruptEndsAWaitAsInProgressAndStaysSet() {
    try (RepeatGuard guard = RepeatGuard.of(store);
        Claim<Void> claim = (Claim<Void>) guard.tryAcquire(TwoNodes.KEY)) {
      Thread.currentThread().interrupt();
      Outcome<Integer> outcome =
          guard.with(p -> p.withWaitUpTo(ofHours(1))).tryRun(TwoNodes.KEY, () -> 1);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(outcome).isEqualTo(new InProgress<>());
      assertThat(claim.isHeld()).isTrue();
    }
  }

  @Test
  void waitingThreadsNeverOverlapAndAllGetTheirTurn() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(16);
    AtomicInteger inside = new AtomicInteger();
    try (RepeatGuard guard = RepeatGuard.of(store)) {
      RepeatGuard mutex = guard.with(p -> p.withWindow(Duration.ZERO).withWaitUpTo(PATIENCE));
      List<Future<Outcome<Integer>>> turns = new ArrayList<>();
      for (int i = 0; i < 2000; i++) {
        turns.add(
            threads.submit(
                () ->
                    mutex.tryRun(
                        TwoNodes.KEY, () -> inside.incrementAndGet() * inside.getAndDecrement())));
      }
      for (Future<Outcome<Integer>> turn : turns) {
        assertThat(turn.get()).isEqualTo(new Ran<>(1, true));
      }
    } finally {
      threads.shutdown();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {32, 3200})
  void continuationsThatWaitForOtherAsynchronousCallsAllFinish(int calls) {
    try (RepeatGuard guard = RepeatGuard.of(store)) {
      CountDownLatch allBlocked = new CountDownLatch(calls);
      CompletableFuture<Boolean> open = new CompletableFuture<>();
      CompletableFuture<Integer> work = new CompletableFuture<>();
      List<CompletableFuture<Outcome<Integer>>> inner = new ArrayList<>();
      for (int i = 0; i < calls; i++) {
        Key next = Key.of("inner", i);
        inner.add(
            guard
                .tryRunAsync(Key.of("outer", i), () -> work)
                .thenApply(
                    outer -> {
                      allBlocked.countDown();
                      open.join();
                      return guard.tryRunAsync(next, () -> work).toCompletableFuture().join();
                    })
                .toCompletableFuture());
      }
      work.complete(1);
      await().atMost(PATIENCE).until(() -> allBlocked.getCount() == 0);
      open.complete(true);
      inner.forEach(
          call -> assertThat(call).succeedsWithin(PATIENCE).isEqualTo(new Ran<>(1, true)));
    }
  }

  @Test
  void aThousandAsynchronousWaitersTakeNoThreadEach() {
    int before = Thread.getAllStackTraces().size();
    try (RepeatGuard guard = RepeatGuard.of(store)) {
      Claim<Void> first = (Claim<Void>) guard.tryAcquire(TwoNodes.KEY);
      RepeatGuard patient = guard.with(p -> p.withWaitUpTo(PATIENCE));
      var waits = Stream.generate(() -> patient.tryAcquireAsync(TwoNodes.KEY)).limit(1000).toList();
      assertThat(Thread.getAllStackTraces().size() - before).isLessThan(100);
      assertThat(first.completeAsync()).succeedsWithin(PATIENCE);
      waits.forEach(
          wait -> assertThat(wait).succeedsWithin(PATIENCE).isEqualTo(new AlreadyDone<>()));
    }
  }

  @Test
  void closeOnAnInterruptedThreadStillWaitsForARunningCall() {
    RepeatGuard guard = RepeatGuard.of(store);
    Claim<Void> claim = (Claim<Void>) guard.tryAcquire(TwoNodes.KEY);
    var outcome =
        CompletableFuture.supplyAsync(
            claim::complete, CompletableFuture.delayedExecutor(300, MILLISECONDS));
    Thread.currentThread().interrupt();
    guard.close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(outcome).succeedsWithin(PATIENCE).isEqualTo(new Ran<>(null, true));
  }

  @Test
  void anActionMayCloseItsOwnGuard() {
    RepeatGuard guard =
        RepeatGuard.builder().provider(store).policy(p -> p.withLease(ofHours(1))).build();
    assertThat(guard.tryRun(TwoNodes.KEY, guard::close).ran()).isTrue();
  }

  @Test
  void anExitInAnActionIsNotHeldUpByAHookThatClosesTheGuard() throws Exception {
    assertThat(outputOf(ExitInAction.class)).contains("closed");
  }

  static final class ExitInAction {
    private ExitInAction() {}

    @SuppressWarnings("SystemExitOutsideMain")
    public static void main(String[] args) {
      RepeatGuard guard =
          RepeatGuard.builder()
              .provider(new InMemoryLockProvider())
              .policy(p -> p.withLease(ofHours(1)))
              .build();
      Runnable hook =
          () -> {
            guard.close();
            System.out.println("closed");
          };
      Runtime.getRuntime().addShutdownHook(new Thread(hook));
      guard.tryRun(Key.of("exit"), () -> System.exit(0));
    }
  }

  @Test
  void closeEndsTheGuardsThreads() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Supplier<List<Thread>> started =
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .filter(t -> !before.contains(t) && t.getName().startsWith("repeatguard-"))
                .toList();
    try (RepeatGuard guard = RepeatGuard.inMemory()) {
      guard
          .tryRunAsync(TwoNodes.KEY, () -> CompletableFuture.completedFuture(1))
          .toCompletableFuture()
          .join();
      assertThat(started.get()).isNotEmpty().allMatch(Thread::isDaemon);
    }
    await().atMost(ofSeconds(30)).until(started::get, List::isEmpty);
  }

  /** Its heap is too small for even a few bytes of each key to stay behind. */
  @Test
  void aMillionKeysLeaveNothingBehindAndAMainThatNeverClosesStillExits() throws Exception {
    assertThat(outputOf(MillionKeys.class)).containsExactly("ran 1000000, stored 0");
  }

  private static List<String> outputOf(Class<?> main) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process child =
        new ProcessBuilder(
                java,
                "-Xmx16m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName())
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(child.waitFor(150, TimeUnit.SECONDS)).as("exited").isTrue();
      return child.inputReader().lines().toList();
    } finally {
      child.destroyForcibly();
    }
  }

  static final class MillionKeys {
    private MillionKeys() {}

    public static void main(String[] args) throws InterruptedException {
      InMemoryLockProvider store = new InMemoryLockProvider();
      RepeatGuard guard = RepeatGuard.of(store);
      RepeatGuard mutex = guard.with(p -> p.withWindow(Duration.ZERO).withWaitUpTo(MILLISECOND));
      RepeatGuard brief = guard.with(p -> p.withWindow(MILLISECOND));
      int ran = 0;
      for (int i = 0; i < 1_000_000; i++) {
        ran += (i % 100 == 0 ? brief : mutex).tryRun(Key.of("op", i), () -> {}).ran() ? 1 : 0;
      }
      while (store.size() > 0) {
        Thread.sleep(50);
      }
      System.out.println("ran " + ran + ", stored " + store.size());
      guard.tryAcquire(Key.of("still held at exit"));
    }

    private static final Duration MILLISECOND = ofMillis(1);
  }
}
