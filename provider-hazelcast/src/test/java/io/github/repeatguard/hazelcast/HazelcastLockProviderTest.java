package io.github.repeatguard.hazelcast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.client.impl.clientside.HazelcastClientProxy;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.serialization.Data;
import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.map.IMap;
import com.hazelcast.map.LocalMapStats;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import com.hazelcast.spi.impl.SerializationServiceSupport;
import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Loopback;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HazelcastLockProviderTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Entry A = new Entry("a", new byte[] {1});
  private static final Entry B = new Entry("b", new byte[] {2});

  /**
   * A record as version 0.1 writes it. Every later version must pass with these bytes unchanged.
   */
  private static final byte[] FIRST_VERSION =
      HexFormat.of()
          .parseHex(
              "00000000ffffffc9898300569417d81400000018000003bb2cc3d87b"
                  + "0000000574306b656e00000003010aff0811");

  private static final Entry FIRST_VERSION_ENTRY = new Entry("t0ken", new byte[] {1, '\n', -1});

  private final Clusters clusters = new Clusters();
  private final int port = Loopback.freePort();
  private final HazelcastInstance member = clusters.member(port, config -> {});
  private final HazelcastInstance client = clusters.client(port, config -> {});

  @AfterAll
  void close() {
    clusters.close();
  }

  @Test
  void anEntryIsWrittenAsTheFirstVersionWritesIt() {
    Records records = new Records(((SerializationServiceSupport) client).getSerializationService());

    Data written = records.encode(FIRST_VERSION_ENTRY, 4102444800123L);

    assertThat(HexFormat.of().formatHex(written.toByteArray()))
        .isEqualTo(HexFormat.of().formatHex(FIRST_VERSION));
  }

  @Test
  void anEntryOfTheFirstVersionIsReadAndReplaced() {
    LockProvider provider = provider("first-version");
    assertThat(provider.read("key")).isEmpty();
    client.getMap("first-version").set("key", new HeapData(FIRST_VERSION));

    assertThat(provider.acquire("key", A, HOUR)).isEqualTo(FIRST_VERSION_ENTRY);
    assertThat(provider.replace("key", "t0ken", A, HOUR)).isTrue();
  }

  @Test
  void eachCallOnAFreshKeyIsOneWriteAndNoRead() {
    LockProvider provider = provider("counted");
    provider.acquire("one", A, HOUR);
    provider.replace("one", "a", B, HOUR);
    provider.acquire("two", A, HOUR);
    provider.release("two", "a");

    LocalMapStats stats = member.getMap("counted").getLocalMapStats();
    assertThat(stats.getGetOperationCount()).isZero();
    assertThat(member.getMap("counted").keySet()).containsExactly("one");
  }

  @Test
  void expiryIsKeptToTheMillisecondInTheRecordAndNotLeftToTheMap() {
    IMap<String, GenericRecord> map = member.getMap("expiry");
    long before = System.currentTimeMillis();
    provider("expiry").acquire("key", A, Duration.ofMillis(600_500));
    long after = System.currentTimeMillis();

    assertThat(map.get("key").getInt64("expiresAt")).isBetween(before + 600_500, after + 600_750);
    assertThat(map.getEntryView("key").getExpirationTime()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aSweepRemovesOldAndRecentEntriesAndHoldsTheTurn() throws InterruptedException {
    IMap<String, Object> map = client.getMap("stepped");
    Records records = new Records(((HazelcastClientProxy) client).getSerializationService());
    long now = 1_800_000_000_000L;
    for (long age : new long[] {86_400_000, 40_000, 9_999, 1, 0, -1}) {
      map.set("age " + age, records.encode(A, now - age));
    }

    new Sweeper().sweep(map, now);

    assertThat(map.keySet()).containsExactly("age -1");
    assertThat(map.isLocked(Sweeper.TURN)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 250", "900, 1, 250", "1, 900, 250", "210, 200, 3200"})
  void aSweepTakesLongerStepsOnlyWhenEveryCallIsSlow(long removing, long locking, long span) {
    assertThat(Sweeper.spanMillis(removing * 1_000_000, locking * 1_000_000)).isEqualTo(span);
  }

  @Test
  void theSweepFindsExpiredEntriesInTheIndexAndLeavesTheRest() {
    LockProvider provider = provider("swept");
    provider.acquire("live", A, HOUR);
    provider.acquire("due", A, Duration.ofMinutes(1));
    IMap<String, Object> map = member.getMap("swept");

    Records.removeExpired(client.getMap("swept"), System.currentTimeMillis() + 120_000);

    assertThat(map.getLocalMapStats().getIndexStats().values())
        .singleElement()
        .satisfies(index -> assertThat(index.getHitCount()).isPositive());
    assertThat(map.keySet()).containsExactly("live");
  }

  @Test
  void aGuardRunsARequestOnceThroughABorrowedInstance() {
    HazelcastInstance hazelcast = client;
    LockProvider provider = HazelcastLockProvider.of(hazelcast);
    RepeatGuard guard = RepeatGuard.of(provider);
    clusters.provider(provider);

    try (guard) {
      assertThat(guard.tryRun(Key.id("ship-order", 7), () -> "shipped").ran()).isTrue();
      assertThat(guard.tryRun(Key.id("ship-order", 7), () -> "shipped").ran()).isFalse();
    }
  }

  @Test
  void aForeignValueFailsItsOwnKeyOnly() {
    LockProvider provider = provider("foreign");
    provider.acquire("other", A, HOUR);
    member.getMap("foreign").set("key", GenericRecordBuilder.compact("Order").build());

    assertThatThrownBy(() -> provider.acquire("key", A, HOUR))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("a map of its own");
    assertThat(provider.read("other")).contains(A);
  }

  @Test
  void aForeignValueIsNoOutageSoNothingRuns() {
    GenericRecord sameNames =
        GenericRecordBuilder.compact("Other")
            .setInt64("expiresAt", Long.MAX_VALUE)
            .setInt32("token", 2)
            .setString("value", null)
            .build();
    GenericRecord otherNames =
        GenericRecordBuilder.compact("Ticket").setInt64("expiresAt", Long.MAX_VALUE).build();
    Key key = Key.id("order", 1);
    try (RepeatGuard guard =
        RepeatGuard.of(provider("unreadable")).with(p -> p.withRunOnStoreFailure(true))) {
      guard.tryRun(key, () -> "first");
      IMap<String, Object> map = member.getMap("unreadable");
      for (Object foreign : List.of(otherNames, sameNames)) {
        map.set(map.keySet().iterator().next(), foreign);
        assertThatThrownBy(() -> guard.tryRun(key, () -> "second"))
            .isInstanceOf(UnreadableEntryException.class);
      }
    }
  }

  @Test
  void aUrlAsPeopleTypeItIsFoundAndReachesTheSameEntries() {
    String typed = " HAZELCAST://127.0.0.1:" + port + "/repeatguard/?Map=typed&routing=Single ";
    provider("typed").acquire("key", A, HOUR);

    assertThat(ServiceLoader.load(LockProviderFactory.class))
        .filteredOn(factory -> factory.accepts(typed))
        .extracting(LockProviderFactory::name)
        .containsExactly("hazelcast");
    assertThat(clusters.provider(typed).read("key")).contains(A);
  }

  @ParameterizedTest
  @CsvSource({
    "hazelcast://u:s3cret@127.0.0.1:%d/dev, has no login",
    "hazelcast://127.0.0.1:%d/dev?map=, must name a map",
    "hazelcast://127.0.0.1:%d/dev?routing=smart, all or single",
    "hazelcast://127.0.0.1:%d/dev?accept-unsafe-map=yes, true or false"
  })
  void aBadUrlIsRefusedWithTheReasonAndNoPassword(String url, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> clusters.provider(url.formatted(port)))
        .withMessageContaining(reason)
        .withMessageNotContaining("s3cret");
  }

  @Test
  void aMainThatNeverClosesExitsOnceItsLastThreadIsDone() {
    try (ChildJvm child = ChildJvm.start(NeverCloses.class, Clusters.url(port) + "?map=exit")) {
      assertThat(child.awaitExit(Duration.ofSeconds(60))).isZero();
    }
    assertThat(provider("exit").read("key")).contains(B);
  }

  @Test
  void aShutdownHookRecordsASuccessAfterMainHasReturned() {
    try (ChildJvm child = ChildJvm.start(ClosesInAHook.class, Clusters.url(port) + "?map=hook")) {
      assertThat(child.remainingLines(Duration.ofSeconds(60)))
          .as(child::errors)
          .containsExactly("confirmed true");
    }
    try (RepeatGuard guard = RepeatGuard.of(provider("hook"))) {
      assertThat(guard.tryRun(Key.id("order", 1), () -> "again"))
          .isInstanceOf(Outcome.AlreadyDone.class);
    }
  }

  static final class ClosesInAHook {
    private ClosesInAHook() {}

    public static void main(String[] arguments) {
      RepeatGuard guard = RepeatGuard.create(arguments[0]);
      Claim<Void> claim = (Claim<Void>) guard.tryAcquire(Key.id("order", 1));
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    try (guard) {
                      System.out.println("confirmed " + claim.complete().confirmed());
                    }
                  }));
    }
  }

  static final class NeverCloses {
    private NeverCloses() {}

    public static void main(String[] arguments) {
      LockProvider provider = new HazelcastLockProviderFactory().create(arguments[0]);
      provider.acquire("key", A, HOUR);
      ScheduledExecutorService later = Executors.newSingleThreadScheduledExecutor();
      var unused = later.schedule(() -> provider.replace("key", "a", B, HOUR), 1, TimeUnit.SECONDS);
      later.shutdown();
    }
  }

  private LockProvider provider(String map) {
    return clusters.provider(HazelcastLockProvider.of(client, map));
  }
}
