package io.github.repeatguard.benchmarks;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One library's way of guarding a request.
 *
 * @param provider RepeatGuard's provider, or null for a peer
 * @param hasWindow whether it also refuses a repeat that comes after the first call has ended
 * @param pools the same library on each pool that it may choose from, the default first
 */
record Contender(String name, @Nullable String provider, boolean hasWindow, List<Pool> pools) {
  /** RepeatGuard's default, which every peer that takes a time limit is given too. */
  static final Duration LEASE = Duration.ofSeconds(30);

  static final Duration WINDOW = Policy.defaults().contentWindow();

  static final String REPEATGUARD = "repeatguard";
  static final String SHEDLOCK = "shedlock";
  static final String SPRING = "spring-integration";

  /** Runs the action unless the request is a duplicate. */
  interface Guard {
    void tryRun(Request request, Runnable action) throws Exception;
  }

  /** A guard that needs no thread while it waits for the store. */
  interface AsyncGuard extends Guard {
    CompletionStage<?> start(Request request, Supplier<CompletionStage<?>> action);

    /** The action may block, so it gets a thread of its own. */
    @Override
    default void tryRun(Request request, Runnable action) throws Exception {
      start(request, () -> CompletableFuture.runAsync(action, task -> new Thread(task).start()))
          .toCompletableFuture()
          .get();
    }
  }

  record Pool(String name, Guard guard) {}

  static String nameOf(String provider) {
    return REPEATGUARD + "-" + provider;
  }

  static Contender ours(String provider, RepeatGuard guard) {
    Guard blocking = (request, action) -> guard.tryRun(request.key(), () -> action.run());
    AsyncGuard async =
        (request, action) ->
            guard
                .tryAcquireAsync(request.key())
                .thenCompose(
                    attempt ->
                        attempt instanceof Claim<?> claim
                            ? action.get().thenCompose(ran -> claim.completeAsync())
                            : CompletableFuture.completedFuture(null));
    List<Pool> pools = List.of(new Pool("tryRun", blocking), new Pool("tryAcquireAsync", async));
    return new Contender(nameOf(provider), provider, true, pools);
  }

  static Contender shedLock(List<Pool> pools) {
    return new Contender(SHEDLOCK, null, true, pools);
  }

  /** A peer that can only lock and unlock, and so does less than the others. */
  static Contender mutex(String name, List<Pool> pools) {
    return new Contender(name, null, false, pools);
  }

  boolean isPeer() {
    return provider == null;
  }

  /** Returns the pools that it may use under a load, and none if it does not take part. */
  List<Pool> poolsUnder(Load load) {
    if (provider != null) {
      return Target.of(provider, load).isEmpty() ? List.of() : pools(load == Load.ASYNC);
    } else if (load == Load.STORM && !hasWindow) {
      // Most of a storm is repeats, which a mere lock would let run.
      return List.of();
    }
    return load == Load.ASYNC ? pools : pools(false);
  }

  private List<Pool> pools(boolean async) {
    return pools.stream().filter(pool -> (pool.guard() instanceof AsyncGuard) == async).toList();
  }
}
