package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.ToyStore.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.ToyStore.Request;
import io.github.repeatguard.tck.Wrong.Breaks;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Providers that store or answer the wrong thing. */
final class WrongInState {
  private WrongInState() {}

  @Breaks(Rule.FREE_KEY)
  static final class HasAShortTokenColumn extends Toy {

    @Override
    Entry entry(Entry entry) {
      String token = entry.token();
      return new Entry(token.substring(0, Math.min(36, token.length())), entry.value());
    }
  }

  @Breaks({Rule.LIVE_KEY, Rule.MISMATCH})
  static final class GivesALoserItsOwnValue extends Toy {

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      return new Entry(super.acquire(key, entry, ttl).token(), entry.value());
    }
  }

  @Breaks({Rule.ONE_WINNER, Rule.EXCLUSION})
  static final class ChecksThenSets extends Toy {

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      Optional<Entry> live = read(key);
      travel();
      return live.orElseGet(() -> put(key, entry, ttl));
    }
  }

  @Breaks(value = Rule.ONE_WINNER, in = "four processes")
  static final class ChecksThenSetsUnderAJvmWideLock extends Toy {

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      synchronized (ChecksThenSetsUnderAJvmWideLock.class) {
        Optional<Entry> live = read(key);
        travel();
        return live.orElseGet(() -> put(key, entry, ttl));
      }
    }
  }

  @Breaks(Rule.INDEPENDENT_KEYS)
  static final class TruncatesKeys extends Toy {

    @Override
    String key(String key) {
      return key.substring(0, Math.min(127, key.length()));
    }
  }

  @Breaks(Rule.INDEPENDENT_KEYS)
  static final class MergesSeparators extends Toy {

    @Override
    String key(String key) {
      return key.replace(':', '_');
    }
  }

  @Breaks(Rule.INDEPENDENT_KEYS)
  static final class NamesKeysByHashCode extends Toy {

    @Override
    String key(String key) {
      return Integer.toHexString(key.hashCode());
    }
  }

  @Breaks(Rule.OWNERSHIP)
  static final class BelongsToAThread extends Toy {
    private final Map<String, Thread> owners = new ConcurrentHashMap<>();

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      owners.put(entry.token(), Thread.currentThread());
      return super.acquire(key, entry, ttl);
    }

    @Override
    public void release(String key, String token) {
      if (owners.getOrDefault(token, Thread.currentThread()).equals(Thread.currentThread())) {
        super.release(key, token);
      }
    }
  }

  @Breaks({Rule.OWNERSHIP, Rule.FORCE_RELEASE})
  static final class ReleasesOnlyItsOwnKeys extends Toy {
    private final Set<String> mine = ConcurrentHashMap.newKeySet();

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      mine.add(key);
      return super.acquire(key, entry, ttl);
    }

    @Override
    public void release(String key, String token) {
      if (mine.contains(key)) {
        super.release(key, token);
      }
    }
  }

  @Breaks({Rule.LINEARIZABLE, Rule.FENCING})
  static final class ReadsFromANearCache extends Toy {
    private final Map<String, Entry> cache = new ConcurrentHashMap<>();

    @Override
    Entry exchange(Request request) {
      Entry live = super.exchange(request);
      cache.put(request.key(), live);
      return live;
    }

    @Override
    public Optional<Entry> read(String key) {
      Entry cached = cache.getOrDefault(key, NONE);
      return cached.equals(NONE) ? super.read(key) : Optional.of(cached);
    }
  }

  @Breaks({Rule.LINEARIZABLE, Rule.FORM_TOKENS})
  static final class ReadsThenReplaces extends Toy {

    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      Entry live = send(Op.READ, key);
      travel();
      return has(has(live, token) ? put(key, next, ttl) : live, next.token());
    }
  }

  @Breaks(value = Rule.REPLACE, in = "never free in between")
  static final class ReplacesByDeleteAndInsert extends Toy {

    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      if (!has(send(Op.READ, key), token)) {
        return false;
      }
      release(key, token);
      travel();
      return has(acquire(key, next, ttl), next.token());
    }
  }

  @Breaks(Rule.REFUSED_REPLACE)
  static final class RenewsByUpsert extends Toy {

    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      return super.replace(key, token, next, ttl) || has(acquire(key, next, ttl), next.token());
    }
  }

  @Breaks(Rule.REFUSED_REPLACE)
  static final class ReplacesWithoutTheToken extends Toy {

    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      return super.replace(key, send(Op.READ, key).token(), next, ttl);
    }
  }

  @Breaks(Rule.RELEASE)
  static final class ReleasesWithoutTheToken extends Toy {

    @Override
    public void release(String key, String token) {
      send(Op.DELETE, key);
    }
  }

  @Breaks(Rule.RELEASE)
  static final class MatchesATokenByPrefix extends Toy {

    @Override
    public void release(String key, String token) {
      String live = send(Op.READ, key).token();
      super.release(key, live.startsWith(token) ? live : token);
    }
  }

  @Breaks({Rule.RELEASE, Rule.WAITING})
  static final class LeavesReleaseToExpiry extends Toy {

    @Override
    public void release(String key, String token) {}
  }

  @Breaks(Rule.SENT_TWICE)
  static final class RefusesARepeatedReplace extends Toy {

    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      return has(send(Op.READ, key), token) && super.replace(key, token, next, ttl);
    }
  }

  @Breaks({Rule.VALUES, Rule.REPLAY})
  static final class HasA64KibColumn extends Toy {

    @Override
    Entry exchange(Request request) {
      Entry live = super.exchange(request);
      return new Entry(
          live.token(), Arrays.copyOf(live.value(), Math.min(65_535, live.value().length)));
    }
  }

  @Breaks(Rule.VALUES)
  static final class StoresValuesAsText extends Toy {

    @Override
    Entry entry(Entry entry) {
      return new Entry(entry.token(), new String(entry.value(), UTF_8).getBytes(UTF_8));
    }
  }
}
