package io.github.repeatguard.benchmarks;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Codec;
import io.github.repeatguard.FormTokens;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** One call of each feature that needs neither Spring nor a transaction. */
final class Features implements AutoCloseable {
  static final String PLAIN = "plain tryRun";
  static final String PROXY = "@RepeatGuarded through guard.proxy";
  static final List<Integer> RESULT_SIZES = List.of(100, 10 << 10, 512 << 10);
  static final List<Integer> BATCH_SIZES = List.of(3, 100, 5000);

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

  private final RepeatGuard listened;
  private final ExecutorService waiter = Executors.newSingleThreadExecutor();
  private final RepeatGuard guard;

  /** Keeps a first call's entry for as long as a round can repeat it. */
  private final RepeatGuard remembering;

  /** {@code listened} has a listener, and is otherwise like {@code guard}. */
  Features(RepeatGuard guard, RepeatGuard listened, Duration round) {
    this.listened = listened;
    this.guard = guard;
    this.remembering = guard.with(policy -> policy.withWindow(round.plusSeconds(30)));
  }

  void addTo(Catalog all) throws Exception {
    all.add(PLAIN, () -> Calls.plain(guard));
    all.add("no window", () -> Calls.plain(guard.with(p -> p.withWindow(Duration.ZERO))));
    repeat(
        all,
        "a repeat",
        key -> Calls.expect(Outcome.AlreadyDone.class, guard.tryRun(key, () -> true)));
    all.add("listener", () -> Calls.plain(listened));
    addReplay(all);
    addFingerprints(all);
    addWaiting(all);
    addClaims(all);
    addFrontDoors(all);
    for (int size : BATCH_SIZES) {
      all.add("tryRunAll of %,d".formatted(size), () -> n -> Calls.batch(guard, size));
    }
  }

  static byte[] randomBytes(int size) {
    byte[] bytes = new byte[size];
    ThreadLocalRandom.current().nextBytes(bytes);
    return bytes;
  }

  private void addReplay(Catalog all) {
    Codec<byte[]> codec = Codec.bytes();
    for (int size : RESULT_SIZES) {
      byte[] result = randomBytes(size);
      String name = "replay of " + Units.bytes(size);
      all.first(name + ", first call", request -> guard.tryRun(request.key(), codec, () -> result));
      all.add(
          name + ", repeat",
          () -> {
            Key key = freshKey();
            Calls.expect(Outcome.Ran.class, remembering.tryRun(key, codec, () -> result));
            return n ->
                Calls.expect(Outcome.Replayed.class, guard.tryRun(key, codec, () -> result));
          });
    }
  }

  private void addFingerprints(Catalog all) {
    Order order = Order.typical();
    all.first(
        "fingerprint of an order",
        request -> guard.tryRun(Key.id("pay", request.order()).withFingerprint(order), () -> true));
    repeat(
        all,
        "fingerprint mismatch",
        key ->
            Calls.expect(
                Outcome.Mismatch.class, guard.tryRun(key.withFingerprint(order), () -> true)));
  }

  private void addWaiting(Catalog all) throws Exception {
    RepeatGuard waiting = remembering.with(policy -> policy.withWaitUpTo(Duration.ofSeconds(30)));
    all.add(
        "waiting, with nobody ahead",
        () -> Calls.plain(guard.with(policy -> policy.withWaitUpTo(Duration.ofSeconds(30)))));
    Thread thread = waiter.submit(Thread::currentThread).get();
    all.fresh(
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
    all.first(
        "tryRunAsync",
        request ->
            guard
                .tryRunAsync(request.key(), () -> CompletableFuture.completedFuture(true))
                .toCompletableFuture()
                .join());
  }

  private void addClaims(Catalog all) {
    all.first(
        "tryAcquire and complete",
        request -> Calls.claim(guard.tryAcquire(request.key())).complete());
    all.first(
        "tryAcquireAsync and completeAsync",
        request ->
            guard
                .tryAcquireAsync(request.key())
                .thenCompose(attempt -> Calls.claim(attempt).completeAsync())
                .toCompletableFuture()
                .join());
    all.first(
        "fencing",
        request -> {
          Claim<Void> claim = Calls.claim(guard.tryAcquire(request.key()));
          Calls.check(claim.fencingToken() > 0, "The fencing token is not positive");
          return claim.complete();
        });
    repeat(all, "inspect", key -> Calls.check(guard.inspect(key).isPresent(), "The entry is gone"));
    repeat(
        all,
        "inspect, by a key's reference",
        key -> Calls.check(guard.inspect(Key.parse(key.reference())).isPresent(), "No such entry"));
    all.fresh(
        "a call, then forceRelease",
        request -> {
          Key key = request.key();
          Calls.expect(Outcome.Ran.class, remembering.tryRun(key, () -> true));
          Calls.check(guard.forceRelease(key), "The entry is gone");
        });
  }

  private void addFrontDoors(Catalog all) {
    FormTokens tokens = guard.formTokens(Duration.ofSeconds(2));
    all.first(
        "form token, issued and submitted",
        r -> tokens.tryRun(r.user(), "checkout", tokens.issue(r.user(), "checkout"), () -> true));
    Shop proxy = guard.proxy(Shop.class, new EmptyShop());
    all.fresh(PROXY, request -> proxy.checkout(request.user(), request.order()));
  }

  private void repeat(Catalog all, String name, Consumer<Key> call) {
    all.add(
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
    waiter.shutdownNow();
  }
}
