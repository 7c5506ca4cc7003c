package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Client.LONG;
import static io.github.repeatguard.tck.ToyStore.EXPIRED;
import static io.github.repeatguard.tck.ToyStore.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.delayedExecutor;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.Wrong.Breaks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Providers that act on what they saw a moment ago. A rival must hit that moment to expose them.
 */
final class WrongInRace {
  private static final String CHANGE = "the entry changes during a call";
  private static final String EXPIRY = "the entry expires during a call";
  private static final String TAKEOVER = "a takeover during a call";
  private static final String PURGE = "a takeover during the purge";

  private WrongInRace() {}

  /** Tidies up by key alone when one kind of call meets an expired entry. */
  private abstract static class Tidy extends Toy {
    final void tidy(String key) {
      if (send(Op.PEEK, key).equals(EXPIRED)) {
        travel();
        send(Op.DELETE, key);
      }
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = TAKEOVER)
  static final class ReadDeletesByKey extends Tidy {
    @Override
    public Optional<Entry> read(String key) {
      tidy(key);
      return super.read(key);
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = TAKEOVER)
  static final class AcquireDeletesByKey extends Tidy {
    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      tidy(key);
      return super.acquire(key, entry, ttl);
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = TAKEOVER)
  static final class RefusedReplaceDeletesByKey extends Tidy {
    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      boolean applied = super.replace(key, token, next, ttl);
      if (!applied) {
        tidy(key);
      }
      return applied;
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = TAKEOVER)
  static final class ReleaseDeletesByKey extends Tidy {
    @Override
    public void release(String key, String token) {
      tidy(key);
      super.release(key, token);
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = TAKEOVER)
  static final class OverwritesAnExpiredEntry extends Toy {
    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      if (!send(Op.PEEK, key).equals(EXPIRED)) {
        return super.acquire(key, entry, ttl);
      }
      travel();
      return put(key, entry, ttl);
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = TAKEOVER)
  static final class TidiesInTheBackground extends Toy {
    @Override
    public Optional<Entry> read(String key) {
      if (send(Op.PEEK, key).equals(EXPIRED)) {
        delayedExecutor(5, TimeUnit.MILLISECONDS).execute(() -> send(Op.DELETE, key));
      }
      return super.read(key);
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = TAKEOVER)
  static final class ReleasesALateTokenByKey extends Toy {
    @Override
    public void release(String key, String token) {
      // It takes a free key to mean that nobody can be harmed.
      if (send(Op.READ, key).equals(NONE)) {
        travel();
        send(Op.DELETE, key);
      } else {
        super.release(key, token);
      }
    }
  }

  /** Marks an entry as released, and leaves it to others to remove the mark. */
  private abstract static class Marking extends Toy {
    static final Entry RELEASED = new Entry("released", new byte[0]);

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      Entry live = super.acquire(key, entry, ttl);
      while (live.equals(RELEASED)) {
        super.release(key, RELEASED.token());
        live = super.acquire(key, entry, ttl);
      }
      return live;
    }

    @Override
    public void release(String key, String token) {
      super.replace(key, token, RELEASED, LONG);
    }

    @Override
    public Optional<Entry> read(String key) {
      return super.read(key).filter(live -> !live.equals(RELEASED));
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = TAKEOVER)
  static final class ReadDeletesAReleaseMarkByKey extends Marking {
    @Override
    public Optional<Entry> read(String key) {
      if (send(Op.READ, key).equals(RELEASED)) {
        travel();
        send(Op.DELETE, key);
      }
      return super.read(key);
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = PURGE)
  static final class SweepsReleaseMarksByKey extends Marking {
    @Override
    void sweep() {
      super.sweep();
      List<String> marked = keys(send(Op.LIST, "", RELEASED.token(), NONE, Duration.ZERO));
      travel();
      deleteAll(marked);
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = PURGE)
  static final class SweepsKeyByKey extends Toy {
    @Override
    void sweep() {
      List<String> expired = expiredFor(Duration.ZERO);
      travel();
      expired.forEach(key -> send(Op.DELETE, key));
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = PURGE)
  static final class SweepsAListOfKeysAtOnce extends Toy {
    @Override
    void sweep() {
      List<String> expired = expiredFor(Duration.ZERO);
      travel();
      deleteAll(expired);
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = PURGE)
  static final class SweepsByKeyAfterAGraceTime extends Toy {
    @Override
    void sweep() {
      List<String> expired = expiredFor(Duration.ofSeconds(1));
      travel();
      deleteAll(expired);
    }
  }

  @Breaks(value = Rule.SUCCESSOR, in = PURGE)
  static final class SweepsByAStaleIndex extends Toy {
    private final Map<String, Long> expiries = new ConcurrentHashMap<>();

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      expiries.put(key, Time.after(ttl));
      return super.acquire(key, entry, ttl);
    }

    @Override
    void sweep() {
      List<String> due =
          expiries.keySet().stream().filter(key -> expiries.get(key) < Time.now()).toList();
      due.forEach(expiries::remove);
      deleteAll(due);
    }
  }

  @Breaks(value = Rule.EXPIRES, in = EXPIRY)
  static final class ReplaceLeavesAnExpiredEntry extends OptimisticToy {
    @Override
    Entry retire(Op call, String key) {
      return call == Op.REPLACE ? NONE : super.retire(call, key);
    }
  }

  @Breaks(value = Rule.EXPIRES, in = EXPIRY)
  static final class ReadLeavesAnExpiredEntry extends OptimisticToy {
    @Override
    Entry retire(Op call, String key) {
      return call == Op.READ ? NONE : super.retire(call, key);
    }
  }

  @Breaks(value = Rule.EXPIRES, in = EXPIRY)
  static final class ReleaseLeavesAnExpiredEntry extends OptimisticToy {
    @Override
    Entry retire(Op call, String key) {
      return call == Op.RELEASE ? NONE : super.retire(call, key);
    }
  }

  @Breaks(value = Rule.EXPIRES, in = EXPIRY)
  static final class JudgesExpiryBeforeItRenews extends Toy {
    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      Entry live = send(Op.READ, key);
      travel();
      return has(live, token) && has(put(key, next, ttl), next.token());
    }
  }

  @Breaks(value = Rule.LINEARIZABLE, in = CHANGE)
  static final class ReadsThenDeletes extends Toy {
    @Override
    public void release(String key, String token) {
      if (has(send(Op.READ, key), token)) {
        travel();
        send(Op.DELETE, key);
      }
    }
  }

  @Breaks(value = Rule.LINEARIZABLE, in = CHANGE)
  static final class ClaimsAKeyWhoseHolderHasJustLeft extends Toy {
    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      if (super.acquire(key, entry, ttl).equals(entry)) {
        return entry;
      }
      travel();
      return read(key).orElse(entry);
    }
  }

  @Breaks(value = Rule.LINEARIZABLE, in = CHANGE)
  static final class TrustsAVersionThatStartsAgain extends Toy {
    @Override
    public void release(String key, String token) {
      for (Entry seen = send(Op.VERSION, key); has(seen, token); seen = send(Op.VERSION, key)) {
        travel();
        send(Op.DELETE_VERSION, key, new String(seen.value(), UTF_8), NONE, Duration.ZERO);
      }
    }
  }

  @Breaks(value = Rule.LINEARIZABLE, in = CHANGE)
  static final class RefusesAReplaceThatMeetsARenewal extends Toy {
    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      Entry seen = send(Op.VERSION, key);
      travel();
      return seen.equals(send(Op.VERSION, key)) && super.replace(key, token, next, ttl);
    }
  }

  @Breaks(value = Rule.LINEARIZABLE, in = CHANGE)
  static final class ReadsTokenAndValueApart extends Toy {
    @Override
    public Optional<Entry> read(String key) {
      Optional<String> token = super.read(key).map(Entry::token);
      travel();
      return token.flatMap(found -> super.read(key).map(live -> new Entry(found, live.value())));
    }
  }

  @Breaks(value = Rule.LINEARIZABLE, in = CHANGE)
  static final class ThrowsOnAConflict extends Toy {
    @Override
    public void release(String key, String token) {
      Entry seen = send(Op.VERSION, key);
      travel();
      if (!seen.equals(send(Op.VERSION, key))) {
        throw new StoreException("Write conflict");
      }
      super.release(key, token);
    }
  }
}
