package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.ToyStore.NONE;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.tck.ToyStore.Op;
import java.time.Duration;
import java.util.Optional;

/**
 * A sound provider that judges expiry itself and then writes on a condition, as one for etcd must.
 * A renewal can so land after its entry has expired, unless someone has removed the entry.
 */
class OptimisticToy extends Toy {
  @Override
  public boolean replace(String key, String token, Entry next, Duration ttl) {
    Entry live = liveEntry(Op.REPLACE, key);
    travel();
    return has(has(live, token) ? send(Op.SWAP, key, token, next, ttl) : live, next.token());
  }

  @Override
  public void release(String key, String token) {
    if (has(liveEntry(Op.RELEASE, key), token)) {
      send(Op.DISCARD, key, token, NONE, Duration.ZERO);
    }
  }

  @Override
  public Optional<Entry> read(String key) {
    return Optional.of(liveEntry(Op.READ, key)).filter(live -> !live.equals(NONE));
  }

  /** Deals with an expired entry that a call has met, and returns the live one afterwards. */
  Entry retire(Op call, String key) {
    return send(Op.RETIRE, key);
  }

  private Entry liveEntry(Op call, String key) {
    Entry found = send(Op.PEEK, key);
    return found.equals(ToyStore.EXPIRED) ? retire(call, key) : found;
  }
}
