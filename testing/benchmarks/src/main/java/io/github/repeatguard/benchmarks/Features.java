package io.github.repeatguard.benchmarks;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Codec;
import io.github.repeatguard.FormTokens;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** One call of each feature. */
final class Features implements AutoCloseable {
  static final String PLAIN = "plain tryRun";
  static final String PROXY = "@RepeatGuarded through guard.proxy";
  static final String SPRING = "@RepeatGuarded through Spring AOP";

  /** Readies the store for a round, and returns the call. */
  interface Feature {
    Callers.Call prepare() throws Exception;
  }

  /** What the annotation guards. */
  public interface Shop {
    /** Does nothing. */
    @RepeatGuarded
    boolean checkout(String user, String order);
  }

  static class EmptyShop implements Shop {
    @Override
    public boolean checkout(String user, String order) {
      return true;
    }
  }

  @EnableAutoConfiguration(
      exclude = {DataSourceAutoConfiguration.class, KafkaAutoConfiguration.class})
  static final class Application {}

  private final Map<String, Feature> all = new LinkedHashMap<>();
  private final AnnotationConfigApplicationContext spring =
      new AnnotationConfigApplicationContext();
  private final ExecutorService waiter = Executors.newSingleThreadExecutor();
  private final RepeatGuard guard;

  /** Keeps a first call's entry for as long as a round can repeat it. */
  private final RepeatGuard remembering;

  /** {@code listened} has a listener, and is otherwise like {@code guard}. */
  Features(RepeatGuard guard, RepeatGuard listened, Duration round) throws Exception {
    this.guard = guard;
    this.remembering = guard.with(policy -> policy.withWindow(round.plusSeconds(30)));
    all.put(PLAIN, () -> Calls.plain(guard));
    all.put("no window", () -> Calls.plain(guard.with(p -> p.withWindow(Duration.ZERO))));
    repeat(
        "a repeat", key -> Calls.expect(Outcome.AlreadyDone.class, guard.tryRun(key, () -> true)));
    all.put("listener", () -> Calls.plain(listened));
    addReplay();
    addFingerprints();
    addWaiting();
    addClaims();
    addFrontDoors();
  }

  Map<String, Feature> all() {
    return all;
  }

  private void addReplay() {
    Codec<byte[]> codec = Codec.bytes();
    for (int size : new int[] {100, 10 << 10, 512 << 10}) {
      byte[] result = new byte[size];
      ThreadLocalRandom.current().nextBytes(result);
      String name = "replay of " + Units.bytes(size);
      first(name + ", first call", request -> guard.tryRun(request.key(), codec, () -> result));
      all.put(
          name + ", repeat",
          () -> {
            Key key = freshKey();
            Calls.expect(Outcome.Ran.class, remembering.tryRun(key, codec, () -> result));
            return n ->
                Calls.expect(Outcome.Replayed.class, guard.tryRun(key, codec, () -> result));
          });
    }
  }

  private void addFingerprints() {
    Order order = Order.typical();
    first(
        "fingerprint of an order",
        request -> guard.tryRun(Key.id("pay", request.order()).withFingerprint(order), () -> true));
    repeat(
        "fingerprint mismatch",
        key ->
            Calls.expect(
                Outcome.Mismatch.class, guard.tryRun(key.withFingerprint(order), () -> true)));
  }

  private void addWaiting() throws Exception {
    RepeatGuard waiting = remembering.with(policy -> policy.withWaitUpTo(Duration.ofSeconds(30)));
    all.put(
        "waiting, with nobody ahead",
        () -> Calls.plain(guard.with(policy -> policy.withWaitUpTo(Duration.ofSeconds(30)))));
    Thread thread = waiter.submit(Thread::currentThread).get();
    fresh(
        "waiting: a call, and a waiter that it wakes",
        request -> {
          Claim<Void> claim = Calls.claim(remembering.tryAcquire(request.key()));
          Future<Outcome<Boolean>> repeat =
              waiter.submit(() -> waiting.tryRun(request.key(), () -> true));
          while (thread.getState() != Thread.State.TIMED_WAITING && !repeat.isDone()) {
            Thread.onSpinWait();
          }
          claim.complete();
          Calls.expect(Outcome.AlreadyDone.class, repeat.get());
        });
    first(
        "async",
        request ->
            guard
                .tryRunAsync(request.key(), () -> CompletableFuture.completedFuture(true))
                .toCompletableFuture()
                .join());
  }

  private void addClaims() {
    first(
        "tryAcquire and complete",
        request -> Calls.claim(guard.tryAcquire(request.key())).complete());
    first(
        "fencing",
        request -> {
          Claim<Void> claim = Calls.claim(guard.tryAcquire(request.key()));
          Calls.check(claim.fencingToken() > 0, "The fencing token is not positive");
          return claim.complete();
        });
    repeat("inspect", key -> Calls.check(guard.inspect(key).isPresent(), "The entry is gone"));
    fresh(
        "a call, then forceRelease",
        request -> {
          Key key = request.key();
          Calls.expect(Outcome.Ran.class, remembering.tryRun(key, () -> true));
          Calls.check(guard.forceRelease(key), "The entry is gone");
        });
  }

  private void addFrontDoors() {
    FormTokens tokens = guard.formTokens(Duration.ofSeconds(2));
    first(
        "form token, issued and submitted",
        r -> tokens.tryRun(r.user(), "checkout", tokens.issue(r.user(), "checkout"), () -> true));
    Shop proxy = guard.proxy(Shop.class, new EmptyShop());
    fresh(PROXY, request -> proxy.checkout(request.user(), request.order()));
    all.put(
        SPRING,
        () -> {
          Shop bean = springShop();
          return Calls.fresh(request -> bean.checkout(request.user(), request.order()));
        });
  }

  private Shop springShop() {
    if (!spring.isActive()) {
      spring.registerBean(RepeatGuard.class, () -> guard.with(policy -> policy));
      spring.register(Application.class, EmptyShop.class);
      spring.refresh();
      Calls.check(spring.getBean(Shop.class).getClass() != EmptyShop.class, "Spring made no proxy");
    }
    return spring.getBean(Shop.class);
  }

  private void fresh(String name, Calls.OnRequest call) {
    all.put(name, () -> Calls.fresh(call));
  }

  private void first(String name, Function<Request, Outcome<?>> call) {
    fresh(name, request -> Calls.expect(Outcome.Ran.class, call.apply(request)));
  }

  private void repeat(String name, Consumer<Key> call) {
    all.put(
        name,
        () -> {
          Key key = freshKey();
          Calls.expect(Outcome.Ran.class, remembering.tryRun(key, () -> true));
          return n -> call.accept(key);
        });
  }

  private static Key freshKey() {
    return Request.number(Request.freshSeries()).key();
  }

  @Override
  public void close() {
    spring.close();
    waiter.shutdownNow();
  }
}
