package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Client.LONG;
import static io.github.repeatguard.tck.Race.Move.ACQUIRE;
import static io.github.repeatguard.tck.Race.Move.COMPLETE;
import static io.github.repeatguard.tck.Race.Move.READ;
import static io.github.repeatguard.tck.Race.Move.RELEASE;
import static io.github.repeatguard.tck.Race.Move.RELEASE_AND_ACQUIRE;
import static io.github.repeatguard.tck.Race.Move.RELEASE_AS_STRANGER;
import static io.github.repeatguard.tck.Race.Move.RENEW;

import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * Two calls on one key. The rival's is aimed at the middle of the racer's, where a provider that
 * needs several steps has looked at the key and not yet acted on it.
 */
record Race(State state, Move racer, Move rival) {
  /** The time that a clean-up in the background gets to do harm, before a key is judged. */
  static final Duration SETTLING = Duration.ofMillis(1500);

  /** The first holder's entry when the racer sets off. */
  enum State {
    LIVE,
    /** Live for the racer, and expired for the rival. */
    EXPIRING,
    EXPIRED,
    RELEASED
  }

  enum Move {
    READ,
    ACQUIRE,
    RENEW,
    /** A replace to a new token. */
    COMPLETE,
    RELEASE,
    REPLACE_AS_STRANGER,
    RELEASE_AS_STRANGER,
    RELEASE_AND_ACQUIRE;

    /** Makes this move on the key that {@code write} took. What it writes outlasts the case. */
    Call make(Client client, Call write) {
      String key = write.request().key();
      Entry first = write.request().entry();
      return switch (this) {
        case READ -> client.read(key);
        case ACQUIRE -> client.acquire(key, Trial.entry(), LONG);
        case RENEW -> client.replace(key, first.token(), first, LONG);
        case COMPLETE -> client.replace(key, first.token(), Trial.entry(), LONG);
        case RELEASE -> client.release(key, first.token());
        case REPLACE_AS_STRANGER -> client.replace(key, Trial.token(), Trial.entry(), LONG);
        case RELEASE_AS_STRANGER -> client.release(key, Trial.token());
        case RELEASE_AND_ACQUIRE -> {
          RELEASE.make(client, write);
          yield ACQUIRE.make(client, write);
        }
      };
    }
  }

  /** Every kind of call, while another client takes over a key that is free again. */
  static List<Race> takeovers() {
    return Stream.of(State.EXPIRED, State.RELEASED)
        .flatMap(
            state -> pairs(state, EnumSet.range(READ, RELEASE_AS_STRANGER), EnumSet.of(ACQUIRE)))
        .toList();
  }

  /** Every kind of call, while a live entry is renewed, released or succeeded. */
  static List<Race> changes() {
    Set<Move> rivals = EnumSet.of(RENEW, RELEASE, RELEASE_AND_ACQUIRE);
    return pairs(State.LIVE, EnumSet.range(READ, RELEASE), rivals).toList();
  }

  /** A holder's call at the last moment, while every kind of call finds the entry expired. */
  static List<Race> lastMoments() {
    Set<Move> rivals = EnumSet.of(READ, ACQUIRE, RENEW, RELEASE);
    return Stream.concat(
            pairs(State.EXPIRING, EnumSet.of(RENEW, COMPLETE), rivals),
            Stream.of(new Race(State.EXPIRING, RELEASE, ACQUIRE)))
        .toList();
  }

  private static Stream<Race> pairs(State state, Set<Move> racers, Set<Move> rivals) {
    return racers.stream()
        .flatMap(racer -> rivals.stream().map(rival -> new Race(state, racer, rival)));
  }

  /** Writes the first holder's entry on a new key, for {@code brief} if it is to expire. */
  Call prepare(Client writer, Duration brief) {
    boolean expires = state == State.EXPIRING || state == State.EXPIRED;
    Call write = writer.hold(writer.trial().key(), expires ? brief : LONG);
    if (state == State.RELEASED) {
      RELEASE.make(writer, write);
    }
    return write;
  }

  /**
   * Waits until the entry of {@code twin} has expired, and with it those that were written before
   * it for as long. A read of one of those could remove it, and so spoil its race.
   */
  static void awaitExpiry(Trial t, Call twin) throws InterruptedException {
    long due = twin.end() + twin.request().ttl().toNanos();
    long goneBy = Lifetime.of(t, twin).goneBy();
    do {
      Time.sleepUntil(Math.max(due, Time.now() + (Time.now() - due) / 8) + 2_000_000);
    } while (Time.now() < goneBy && t.b.sees(twin.request().key(), twin.request().entry()));
  }

  /** Waits for the keys to settle, and judges them. */
  static void judge(Trial t, Collection<Call> writes) throws Exception {
    Thread.sleep(SETTLING.toMillis());
    Queue<Call> left = new ConcurrentLinkedQueue<>(writes);
    t.together(
        8,
        i -> {
          for (Call write = left.poll(); write != null; write = left.poll()) {
            judge(t, write.request().key());
          }
          return true;
        });
  }

  /**
   * Looks at who has the key, requires an order of all its calls that explains it, and frees it.
   */
  static void judge(Trial t, String key) {
    Call last = t.b.read(key);
    t.log.requireOrder(key);
    if (last.answer() instanceof Entry live) {
      t.b.release(key, live.token());
    }
    t.log.forget(key);
  }
}
