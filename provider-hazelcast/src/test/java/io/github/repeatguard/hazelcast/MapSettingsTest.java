package io.github.repeatguard.hazelcast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.Config;
import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.core.HazelcastInstance;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.testsupport.Loopback;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MapSettingsTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Entry A = new Entry("a", new byte[] {1});
  private static final Entry B = new Entry("b", new byte[] {2});

  private final Clusters clusters = new Clusters();
  private final int port = Loopback.freePort();
  private final HazelcastInstance member = clusters.member(port, MapSettingsTest::unsafeMaps);
  private final HazelcastInstance client =
      clusters.client(port, config -> config.addNearCacheConfig(new NearCacheConfig("local*")));

  private static void unsafeMaps(Config config) {
    config.getMapConfig("evicts*").getEvictionConfig().setEvictionPolicy(EvictionPolicy.LRU);
    config.getMapConfig("ttl*").setTimeToLiveSeconds(600);
    config.getMapConfig("idle*").setMaxIdleSeconds(600);
    config.getMapConfig("object*").setInMemoryFormat(InMemoryFormat.OBJECT);
    config.getMapConfig("stale*").setReadBackupData(true);
    config.getMapConfig("async*").setBackupCount(0).setAsyncBackupCount(1);
    config.getMapConfig("near*").setNearCacheConfig(new NearCacheConfig());
    config.addMapConfig(new MapConfig("ttl-but-not-this"));
  }

  @AfterAll
  void close() {
    clusters.close();
  }

  @ParameterizedTest
  @CsvSource({
    "evicts-1, eviction-policy NONE",
    "ttl-1, time-to-live-seconds 0",
    "idle-1, max-idle-seconds 0",
    "object-1, in-memory-format BINARY",
    "stale-1, read-backup-data false",
    "async-1, backup-count 1 or more"
  })
  void anUnsafeWildcardIsRefusedWithWhatToSet(String map, String cure) {
    assertThatIllegalStateException()
        .isThrownBy(() -> HazelcastLockProvider.of(member, map))
        .withMessageContainingAll(map, cure, "accept-unsafe-map");

    LockProvider throughClient = clusters.provider(HazelcastLockProvider.of(client, map));
    assertThatThrownBy(() -> throughClient.acquire("key", A, HOUR))
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll(map, cure, "accept-unsafe-map");
    assertThatThrownBy(() -> throughClient.read("key")).hasMessageContaining(cure);
    assertThat(member.getMap(map).size()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"evicts", "ttl", "idle", "object", "stale", "async", "near", "local"})
  void anUnsafeMapWorksOnceAccepted(String map) {
    LockProvider one = clusters.provider(HazelcastLockProvider.acceptingUnsafeMap(member, map));
    LockProvider two = clusters.provider(HazelcastLockProvider.acceptingUnsafeMap(client, map));

    assertThat(one.acquire("key", A, HOUR)).isEqualTo(A);
    assertThat(two.read("key")).contains(A);
    assertThat(one.replace("key", "a", B, HOUR)).isTrue();
    assertThat(two.read("key")).contains(B);
    two.release("key", "b");
    assertThat(one.read("key")).isEmpty();
  }

  @Test
  void theUrlNamesTheMapAndAcceptsItsSettings() {
    clusters
        .provider(Clusters.url(port) + "?map=ttl-2&accept-unsafe-map=TRUE")
        .acquire("key", A, HOUR);

    assertThat(member.getMap("ttl-2").keySet()).containsExactly("key");
  }

  @Test
  void aMapsOwnSettingsWinOverAWildcard() {
    LockProvider provider = clusters.provider(HazelcastLockProvider.of(client, "ttl-but-not-this"));

    assertThat(provider.acquire("key", A, HOUR)).isEqualTo(A);
  }

  @Test
  void aNearCacheOfTheInstanceItselfIsRefused() {
    assertThatIllegalStateException()
        .isThrownBy(() -> HazelcastLockProvider.of(client, "local-1"))
        .withMessageContainingAll("this client", "no near-cache");
    assertThatIllegalStateException()
        .isThrownBy(() -> HazelcastLockProvider.of(member, "near-1"))
        .withMessageContainingAll("this member", "no near-cache");
  }

  @Test
  void aClientCannotSeeAMembersNearCacheAndNeverReadsFromIt() {
    LockProvider provider = clusters.provider(HazelcastLockProvider.of(client, "near-2"));
    provider.acquire("key", A, HOUR);
    assertThat(provider.read("key")).contains(A);
    provider.replace("key", "a", B, HOUR);

    assertThat(provider.read("key")).contains(B);
    assertThat(member.getMap("near-2").getLocalMapStats().getNearCacheStats().getMisses()).isZero();
  }

  @Test
  void membersThatHideTheirSettingsAreRefusedUnlessAccepted() {
    int hidden = Loopback.freePort();
    clusters.member(
        hidden, config -> config.getManagementCenterConfig().addTrustedInterface("127.0.0.2"));
    HazelcastInstance untrusted = clusters.client(hidden, config -> {});

    assertThatThrownBy(() -> clusters.provider(HazelcastLockProvider.of(untrusted)).read("key"))
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll("trusted-interfaces", "accept-unsafe-map");
    LockProvider accepting = HazelcastLockProvider.acceptingUnsafeMap(untrusted, "repeatguard");
    assertThat(clusters.provider(accepting).acquire("key", A, HOUR)).isEqualTo(A);
  }
}
