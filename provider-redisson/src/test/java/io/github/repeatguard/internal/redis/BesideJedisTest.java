package io.github.repeatguard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.redis.RedisLockProviderFactory;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.testsupport.Store;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BesideJedisTest {
  @AutoClose
  private final LockProvider jedis = new RedisLockProviderFactory().create(Store.REDIS.url());

  @AutoClose private final LockProvider redisson = Calls.open(Store.REDIS.url());

  @Test
  void eachReplacesAndReleasesWhatTheOtherWrote() {
    String key = Calls.freshKey();

    assertThat(Calls.wins(jedis, key, "one")).isTrue();
    assertThat(redisson.replace(key, "one", Calls.entry("two"), Calls.MINUTE)).isTrue();
    assertThat(jedis.read(key)).contains(Calls.entry("two"));
    jedis.release(key, "two");
    assertThat(redisson.read(key)).isEmpty();
  }

  @Test
  void eachKeyHasOneWinnerAmongBothClients() {
    List<String> keys = Stream.generate(Calls::freshKey).limit(500).toList();
    List<String> won = new CopyOnWriteArrayList<>();
    AtomicInteger racers = new AtomicInteger();

    Calls.inParallel(
        8,
        () -> {
          int racer = racers.getAndIncrement();
          LockProvider provider = racer % 2 == 0 ? jedis : redisson;
          keys.stream().filter(key -> Calls.wins(provider, key, "racer" + racer)).forEach(won::add);
        });

    assertThat(won).containsExactlyInAnyOrderElementsOf(keys);
  }
}
