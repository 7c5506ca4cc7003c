package io.github.repeatguard;

import static java.time.Duration.ofMillis;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;

/** One node's connection to a shared store. It fails, stalls and loses replies on demand. */
final class Link implements LockProvider {
  /** A call as it is sent. A renewal is a replace that keeps its token. */
  record Call(String kind, String key, Entry entry, Duration ttl) {}

  /**
   * What happens to one call.
   *
   * @param arrivals when the store gets it: never, once, or again later
   * @param returnsAfter when the caller hears, which is after the first arrival unless it fails
   */
  record Fate(List<Duration> arrivals, Duration returnsAfter, boolean fails) {
    static final Fate PROMPT = slowReply(Duration.ZERO);
    static final Fate REFUSED = silent(Duration.ZERO);
    static final Fate LOST_REPLY = new Fate(List.of(Duration.ZERO), Duration.ZERO, true);

    /** Returns a prompt answer, or one time in {@code odds} each of six kinds of trouble. */
    static Fate random(Random random, int odds, int leaseMillis) {
      Duration there = ofMillis(random.nextInt(11));
      Duration back = there.plusMillis(random.nextInt(11));
      Duration late = back.plusMillis(random.nextInt(2 * leaseMillis + 1));
      return switch (random.nextInt(odds)) {
        case 0 -> silent(ofMillis(random.nextInt(leaseMillis + 1)));
        case 1 -> new Fate(List.of(there), back, true);
        case 2 -> new Fate(List.of(late), back, true);
        case 3 -> new Fate(List.of(there, late), back, false);
        case 4 -> slowRequest(late);
        case 5 -> slowReply(late);
        default -> new Fate(List.of(there), back, false);
      };
    }

    static Fate slowReply(Duration time) {
      return new Fate(List.of(Duration.ZERO), time, false);
    }

    static Fate slowRequest(Duration time) {
      return new Fate(List.of(time), time, false);
    }

    static Fate silent(Duration time) {
      return new Fate(List.of(), time, true);
    }
  }

  final List<Call> calls = new ArrayList<>();
  Function<Call, Fate> fate = call -> Fate.PROMPT;
  private final World world;
  private final World.Node node;
  private final LockProvider store;

  Link(World world, World.Node node, LockProvider store) {
    this.world = world;
    this.node = node;
    this.store = store;
  }

  /** Gives the next calls of a kind these fates, and all others none. */
  void next(String kind, Fate... fates) {
    Queue<Fate> left = new ArrayDeque<>(List.of(fates));
    fate = call -> call.kind().equals(kind) && !left.isEmpty() ? left.remove() : Fate.PROMPT;
  }

  long count(String kind) {
    return calls.stream().filter(call -> call.kind().equals(kind)).count();
  }

  @Override
  public Entry acquire(String key, Entry entry, Duration ttl) {
    return send(new Call("acquire", key, entry, ttl), () -> store.acquire(key, entry, ttl));
  }

  @Override
  public boolean replace(String key, String token, Entry next, Duration ttl) {
    String kind = token.equals(next.token()) ? "renew" : "replace";
    return send(new Call(kind, key, next, ttl), () -> store.replace(key, token, next, ttl));
  }

  @Override
  public void release(String key, String token) {
    send(
        new Call("release", key, null, null),
        () -> {
          store.release(key, token);
          return true;
        });
  }

  @Override
  public Optional<Entry> read(String key) {
    return send(new Call("read", key, null, null), () -> store.read(key));
  }

  private <T> T send(Call call, Supplier<T> apply) {
    if (Thread.currentThread().isInterrupted()) {
      throw new IllegalStateException("Like many clients, this one fails on an interrupted thread");
    }
    calls.add(call);
    Fate chosen = fate.apply(call);
    List<T> answers = new ArrayList<>();
    chosen.arrivals().forEach(time -> world.after(time, () -> answers.add(apply.get())));
    node.sleep(chosen.returnsAfter().toNanos());
    if (chosen.fails()) {
      throw new StoreException("The link is down");
    }
    return answers.get(0);
  }
}
