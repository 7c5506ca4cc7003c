package io.github.repeatguard.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Action;
import io.github.repeatguard.Claim;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spring.Contexts;
import io.github.repeatguard.testsupport.Loopback;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LogTest {
  /** Its reference differs from its text and from its name in the store. */
  private static final Key KEY = Key.id("Pay Now", "card-4111").withFingerprint("card-4111");

  private static final Action<String, RuntimeException> FAILS =
      () -> {
        throw new IllegalStateException("card-4111");
      };

  private final LogLines log = new LogLines();
  private final RepeatGuard guard = RepeatGuard.inMemory();

  @AfterEach
  void close() {
    guard.close();
    log.close();
    assertThat(log.lines).noneMatch(line -> line.contains("4111"));
  }

  @Test
  void everyKindOfRefusalIsLoggedAtDebug() {
    guard.tryRun(KEY, () -> guard.tryRun(KEY, () -> {}));
    guard.tryAcquireAsync(KEY).toCompletableFuture().join();
    guard.tryRun(KEY.withFingerprint("other"), () -> {});
    String start = "FINE Did not run " + KEY.reference();
    assertThat(log.lines)
        .containsSubsequence(start + ": InProgress", start + ": AlreadyDone", start + ": Mismatch")
        .noneMatch(line -> line.startsWith("WARNING"));
  }

  @Test
  void aPropertyThatAUrlLeavesWithoutEffectIsNamedAtStartUp() {
    Contexts.WITHOUT_STORE
        .withPropertyValues(
            "repeatguard.url=jdbc:h2:mem:ignored",
            "repeatguard.jdbc.max-connections=2",
            "repeatguard.jdbc.table=",
            "repeatguard.redis.replicas=2")
        .run(context -> assertThat(context).hasNotFailed());
    assertThat(log.lines)
        .anyMatch(
            line ->
                line.startsWith(
                    "WARNING RepeatGuard ignores [repeatguard.redis.replicas, repeatguard.jdbc.max-connections],"));
  }

  @Test
  void aDoubtIsLoggedAtWarnWithItsCause() {
    assertThatThrownBy(() -> guard.with(p -> p.withAtMostOnce(true)).tryRun(KEY, FAILS))
        .isInstanceOf(IllegalStateException.class);
    guard.tryRun(KEY, () -> {});
    assertLogged("is in doubt, so nothing ran: it was to run at most once");
  }

  @Test
  void aLostLeaseAndItsFailingCallbackNameTheKey() {
    try (Claim<Void> claim = (Claim<Void>) guard.tryAcquire(KEY)) {
      claim.onLost(FAILS::run);
      guard.forceRelease(KEY);
    }
    assertLogged("Lost the lease");
    assertLogged("An onLost callback");
  }

  @Test
  void aFailingPredicateNamesTheKey() {
    RepeatGuard view = guard.with(p -> p.withKeepOnFailure(failure -> FAILS.run().isEmpty()));
    assertThatThrownBy(() -> view.tryRun(KEY, FAILS)).isInstanceOf(IllegalStateException.class);
    assertLogged("keepOnFailure");
  }

  @Test
  void aResultThatCannotBeKeptNamesTheKey() {
    guard.tryRun(KEY, Codec.string(), () -> "card-4111".repeat(100_000));
    assertLogged("over 512 KiB");
  }

  @Test
  void aStoreThatIsDownNamesTheKey() {
    try (RepeatGuard down =
        RepeatGuard.builder()
            .provider("redis")
            .url("redis://127.0.0.1:" + Loopback.freePort())
            .build()) {
      // The filters log this message with their 503.
      assertThatThrownBy(() -> down.tryRun(KEY, () -> {}))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining(KEY.reference());
      down.with(p -> p.withRunOnStoreFailure(true)).tryRun(KEY, () -> {});
      assertLogged("unguarded");
    }
  }

  private void assertLogged(String warning) {
    await()
        .untilAsserted(
            () ->
                assertThat(log.lines)
                    .filteredOn(line -> line.contains(warning))
                    .isNotEmpty()
                    .allSatisfy(
                        line -> assertThat(line).startsWith("WARNING").contains(KEY.reference())));
  }
}
