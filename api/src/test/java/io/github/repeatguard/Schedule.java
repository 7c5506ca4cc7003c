package io.github.repeatguard;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletionStage;

/** One seeded story of three guards, a few keys and a faulty store, with the promise checked. */
final class Schedule {
  private static final int LEASE_MILLIS = 900;
  private static final Duration LEASE = ofMillis(LEASE_MILLIS);
  private static final Duration FOREVER = ofDays(1);

  /** One start of an action. */
  private static final class Execution {
    String id;
    String key;
    int content;
    Claim<String> claim;
    long start;
    long end = Long.MAX_VALUE;
    boolean succeeded;
    boolean confirmed;
    long fencingToken;
  }

  private final Random random;
  private final World world = new World();
  private final InMemoryLockProvider store = new InMemoryLockProvider(world.clock());
  private final List<Execution> executions = new ArrayList<>();
  private final Map<String, Integer> seen;
  private final Duration window;

  /** A calm schedule only loses the replies to acquires, so no holder may lose its lease. */
  private final boolean calm;

  /** Whether claims are taken and ended by the calls that never block. */
  private final boolean async;

  Schedule(long seed, boolean async, Map<String, Integer> seen) {
    this.async = async;
    this.random = new Random(new java.util.SplittableRandom(seed).nextLong());
    this.seen = seen;
    this.calm = random.nextInt(4) == 0;
    this.window = ofMillis(List.of(0, 500, 60_000, 60_000).get(random.nextInt(4)));
    store.close(); // nothing here needs its sweeper
  }

  void play() {
    String token = null;
    for (int n = 0; n < 3; n++) {
      World.Node node = world.new Node(random.nextInt(7200) * 1_000_000L);
      Link link = new Link(world, node, store);
      RepeatGuard guard =
          RepeatGuard.builder()
              .provider(link)
              .policy(p -> p.withLease(LEASE).withWindow(window))
              .build(node);
      String form = token != null ? token : guard.formTokens(ofSeconds(20)).issue("ann", "form");
      token = form;
      // To the others, a node that is cut off for ever is dead.
      long cutAt = upTo(4000).toNanos();
      Duration cutFor =
          List.of(Duration.ZERO, upTo(1500), FOREVER).get(calm ? 0 : random.nextInt(3));
      link.fate =
          call ->
              world.now() >= cutAt && world.now() < cutAt + cutFor.toNanos()
                  ? Fate.silent(upTo(2000))
                  : fateOf(call);
      if (!calm && random.nextBoolean()) {
        world.after(upTo(3000), () -> node.pause(upTo(2 * LEASE_MILLIS)));
      }
      for (int i = 0; i < 4; i++) {
        world.after(upTo(4000), () -> node.start(() -> call(node, guard, form)));
      }
    }
    world.sleep(FOREVER);
    assertThat(world.threads()).as("threads that hang").isZero();
    check();
  }

  private Fate fateOf(Link.Call call) {
    Duration there = upTo(10);
    Duration back = there.plus(upTo(10));
    int dice = random.nextInt(100);
    if (calm) {
      boolean lost = dice < 15 && call.kind().equals("acquire") && call.key().contains(":pay:");
      if (lost) {
        world.after(LEASE.dividedBy(2), () -> assertGone(call));
      }
      return new Fate(List.of(there), back, lost);
    }
    Duration late = back.plus(upTo(2 * LEASE_MILLIS));
    return switch (dice / 5) {
      case 0 -> Fate.silent(upTo(LEASE_MILLIS));
      case 1 -> new Fate(List.of(there), back, true);
      case 2 -> new Fate(List.of(late), back, true);
      case 3 -> new Fate(List.of(there, late), back, false);
      case 4 -> Fate.slowRequest(late);
      case 5 -> Fate.slowReply(late);
      default -> new Fate(List.of(there), back, false);
    };
  }

  private void assertGone(Link.Call acquire) {
    assertThat(store.read(acquire.key()))
        .as("the entry of a failed acquire")
        .isNotEqualTo(Optional.of(acquire.entry()));
  }

  private void call(World.Node node, RepeatGuard guard, String token) {
    Execution run = new Execution();
    run.key = List.of("a", "a", "b", "form").get(random.nextInt(4));
    run.content = random.nextInt(8) / 7;
    Key key = Key.id("pay", run.key).withFingerprint(run.content);
    Duration wait = random.nextInt(3) == 0 ? upTo(500) : Duration.ZERO;
    RepeatGuard view = guard.with(p -> p.withWaitUpTo(wait));
    Outcome<String> outcome;
    try {
      if (run.key.equals("form")) {
        outcome =
            view.formTokens(ofSeconds(20))
                .tryRun("ann", "form", token, Codec.string(), run.content, () -> work(node, run));
      } else if (random.nextBoolean()) {
        outcome = view.tryRun(key, Codec.string(), () -> work(node, run));
      } else if (async) {
        outcome = claimedAsync(node, run, join(node, view.tryAcquireAsync(key, Codec.string())));
      } else {
        outcome = claimed(node, run, view.tryAcquire(key, Codec.string()));
      }
    } catch (StoreException | InvalidTokenException e) {
      assertThat(run.id).as("an action that ran although its call threw").isNull();
      count(e.getClass().getSimpleName());
      return;
    } catch (IOException e) {
      count("failed action");
      return;
    }
    count(outcome.getClass().getSimpleName());
    if (outcome instanceof Ran<String> ran) {
      run.confirmed = ran.confirmed();
      count(run.confirmed ? "confirmed" : "unconfirmed");
      assertThat(run.confirmed || !calm).as("confirmed on a calm store").isTrue();
    } else if (outcome instanceof Replayed<String> replay) {
      Execution first = executions.get(Integer.parseInt(replay.value()));
      assertThat(first.succeeded && first.key.equals(run.key) && first.content == run.content)
          .as("a replay is the result of a successful run of the same request")
          .isTrue();
    }
  }

  private Outcome<String> claimed(World.Node node, Execution run, Attempt<String> attempt)
      throws IOException {
    if (attempt instanceof Claim<String> claim) {
      try (claim) {
        run.claim = claim;
        assertThat(claim.isHeld()).as("a new claim is held").isTrue();
        return claim.complete(work(node, run));
      }
    }
    return (Outcome.Repeat<String>) attempt;
  }

  private Outcome<String> claimedAsync(World.Node node, Execution run, Attempt<String> attempt)
      throws IOException {
    if (!(attempt instanceof Claim<String> claim)) {
      return (Outcome.Repeat<String>) attempt;
    }
    try {
      assertThat(claim.isHeld()).as("a new claim is held").isTrue();
      run.claim = claim;
      count("asynchronous claim");
      return join(node, claim.completeAsync(work(node, run)));
    } finally {
      join(node, claim.closeAsync());
    }
  }

  private static <T> T join(World.Node node, CompletionStage<T> stage) {
    node.await(stage.toCompletableFuture(), FOREVER.toNanos() / 2);
    assertThat(stage).as("an asynchronous call").isDone();
    return Stages.join(stage.toCompletableFuture());
  }

  private String work(World.Node node, Execution run) throws IOException {
    for (Execution other : executions) {
      boolean held = other.key.equals(run.key) && other.claim != null && other.claim.isHeld();
      assertThat(held).as("an action started while another claim was held").isFalse();
    }
    run.id = String.valueOf(executions.size());
    run.start = world.now();
    executions.add(run);
    if (run.claim != null) {
      watch(run);
    }
    if (run.claim != null && random.nextBoolean()) {
      try {
        run.fencingToken = run.claim.fencingToken();
        count("fenced");
      } catch (StoreException | IllegalStateException e) {
        count("not fenced");
      }
    }
    node.sleep(upTo(random.nextBoolean() ? 50 : 2 * LEASE_MILLIS).toNanos());
    run.end = world.now();
    if (random.nextInt(4) == 0) {
      throw new IOException("declined");
    }
    run.succeeded = true;
    return run.id;
  }

  private void watch(Execution run) {
    if (run.claim.isHeld()) {
      assertThat(store.read(Key.id("pay", run.key).in("repeatguard")))
          .as("the entry of a claim that says it is held")
          .isPresent();
      world.after(ofMillis(20), () -> watch(run));
    }
  }

  private void check() {
    for (int i = 0; i < executions.size(); i++) {
      Execution first = executions.get(i);
      for (Execution next : executions.subList(i + 1, executions.size())) {
        if (first.key.equals(next.key)) {
          checkPair(first, next);
        }
      }
    }
  }

  private void checkPair(Execution first, Execution next) {
    if (first.key.equals("form")) {
      assertThat(first.succeeded).as("a form token ran again after a success").isFalse();
    } else if (first.confirmed) {
      assertThat(next.start)
          .as("the start of a run after a confirmed one")
          .isGreaterThanOrEqualTo(first.end + window.toNanos());
    }
    if (first.fencingToken != 0 && next.fencingToken != 0) {
      assertThat(next.fencingToken).as("a later fencing token").isGreaterThan(first.fencingToken);
    }
  }

  private void count(String event) {
    seen.merge(event, 1, Integer::sum);
  }

  private Duration upTo(int millis) {
    return ofMillis(random.nextInt(millis + 1));
  }
}
