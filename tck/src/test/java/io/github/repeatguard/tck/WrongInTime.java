package io.github.repeatguard.tck;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.ToyStore.Request;
import io.github.repeatguard.tck.Wrong.Breaks;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Providers whose entries end too early, too late or never. */
final class WrongInTime {
  private WrongInTime() {}

  @Breaks(Rule.LIVE_KEY)
  static final class LetsALoserRefreshTheTtl extends Toy {

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      Entry live = super.acquire(key, entry, ttl);
      replace(key, live.token(), live, ttl);
      return live;
    }
  }

  @Breaks(Rule.LIVE_KEY)
  static final class SlidesTheExpiryOnRead extends Toy {
    private static final Map<String, Duration> TTLS = new ConcurrentHashMap<>();

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      TTLS.putIfAbsent(key, ttl);
      return super.acquire(key, entry, ttl);
    }

    @Override
    public Optional<Entry> read(String key) {
      Optional<Entry> found = super.read(key);
      found.ifPresent(live -> replace(key, live.token(), live, TTLS.get(key)));
      return found;
    }
  }

  @Breaks({Rule.REPLACE, Rule.RENEWAL})
  static final class SkipsAnUnchangedEntry extends Toy {

    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      return send(Op.READ, key).equals(next) || super.replace(key, token, next, ttl);
    }
  }

  @Breaks(Rule.REPLACE)
  static final class NeverShortensTheTtl extends Toy {
    private final Map<String, Long> longest = new ConcurrentHashMap<>();

    @Override
    Entry exchange(Request request) {
      long ttl = longest.merge(request.key(), request.ttl(), Math::max);
      return super.exchange(
          new Request(
              request.op(), request.key(), request.token(), request.entry(), ttl, request.now()));
    }
  }

  @Breaks({Rule.LASTS, Rule.WINDOW})
  static final class RoundsTheTtlDownToSeconds extends Toy {

    @Override
    long millis(Duration ttl) {
      return ttl.toMillis() / 1000 * 1000;
    }
  }

  @Breaks(Rule.LASTS)
  static final class RoundsTheTtlToTheNearestSecond extends Toy {

    @Override
    long millis(Duration ttl) {
      return (ttl.toMillis() + 500) / 1000 * 1000;
    }
  }

  @Breaks(Rule.EXPIRES)
  static final class RoundsTheTtlUpToSeconds extends Toy {

    @Override
    long millis(Duration ttl) {
      return (ttl.toMillis() + 999) / 1000 * 1000;
    }
  }

  @Breaks({Rule.EXPIRES, Rule.LEASE, Rule.TAKEOVER, Rule.DOUBT})
  static final class TakesMillisecondsForSeconds extends Toy {

    @Override
    long millis(Duration ttl) {
      return ttl.toMillis() * 1000;
    }
  }

  @Breaks(Rule.STORE_CLOCK)
  static final class ExpiresByTheClientsClock extends Toy {

    @Override
    long now(Op op) {
      return System.currentTimeMillis();
    }
  }

  @Breaks(Rule.STORE_CLOCK)
  static final class ExpiresByLocalTime extends Toy {

    @Override
    long now(Op op) {
      return LocalDateTime.now(ZoneId.systemDefault()).toInstant(ZoneOffset.UTC).toEpochMilli();
    }
  }

  @Breaks(value = Rule.STORE_CLOCK, in = "purging an hour ahead")
  static final class PurgesByTheClientsClock extends Toy {

    @Override
    long now(Op op) {
      return op == Op.SWEEP ? System.currentTimeMillis() : super.now(op);
    }
  }

  @Breaks(Rule.ANY_TTL)
  static final class KeepsTheTtlInAnInt extends Toy {

    @Override
    long millis(Duration ttl) {
      return (int) ttl.toMillis();
    }
  }

  @Breaks(Rule.ANY_TTL)
  static final class TakesZeroTicksForNoExpiry extends Toy {

    @Override
    long millis(Duration ttl) {
      return ttl.toMillis() < 10 ? Duration.ofDays(1).toMillis() : ttl.toMillis();
    }
  }

  @Breaks(Rule.OUTLIVES_CLIENT)
  static final class ReleasesItsKeysOnClose extends Toy {
    private final Map<String, String> held = new ConcurrentHashMap<>();

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      held.put(key, entry.token());
      return super.acquire(key, entry, ttl);
    }

    @Override
    public void close() {
      if (!closed) {
        held.forEach(this::release);
      }
      super.close();
    }
  }

  @Breaks(value = Rule.OUTLIVES_CLIENT, in = "its process is killed")
  static final class UsesEphemeralEntries extends Toy {

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      send(Op.TIE, key);
      return super.acquire(key, entry, ttl);
    }
  }

  @Breaks(Rule.PURGED)
  static final class NeverPurges extends Toy {

    @Override
    void sweep() {}
  }
}
