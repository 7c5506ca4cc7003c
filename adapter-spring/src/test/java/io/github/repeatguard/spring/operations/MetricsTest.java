package io.github.repeatguard.spring.operations;

import static io.github.repeatguard.spring.Contexts.IN_MEMORY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spring.Contexts;
import io.github.repeatguard.testsupport.Loopback;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class MetricsTest {
  private final MeterRegistry meters = new SimpleMeterRegistry();

  @Test
  void countsOutcomesStoreCallsAndLostLeasesByOperationAlone() {
    withGuard(
        IN_MEMORY,
        guard -> {
          for (int order : new int[] {1, 2, 2}) {
            guard.tryRun(Key.id("ship", order), () -> {});
          }
          Key lost = Key.id("ship", 3);
          guard.tryRun(lost, () -> guard.forceRelease(lost));
          await().untilAsserted(() -> assertThat(outcomes("ran_unconfirmed")).isOne());
          assertThat(outcomes("ran")).isEqualTo(2);
          assertThat(outcomes("already_done")).isOne();
          assertThat(meters.counter("repeatguard.leases.lost", "operation", "ship").count())
              .isOne();
          assertThat(meters.timer("repeatguard.store.calls", "operation", "ship").count())
              .isGreaterThan(5);
          assertThat(meters.getMeters())
              .flatMap(meter -> meter.getId().getTags())
              .allMatch(tag -> tag.getKey().equals("outcome") || tag.getValue().equals("ship"));
        });
  }

  @Test
  void countsFailedActionsAndEachCallThatMeetsADoubt() {
    withGuard(
        IN_MEMORY,
        guard -> {
          Key key = Key.id("ship", 1);
          ((Claim<Void>) guard.with(p -> p.withAtMostOnce(true)).tryAcquire(key)).close();
          guard.tryRun(key, () -> {});
          guard.tryRun(key, () -> {});
          await().until(() -> outcomes("in_doubt") == 2);
          assertThat(outcomes("failed")).isOne();
          assertThat(outcomes("in_progress")).isZero();
        });
  }

  @Test
  void aStoreThatIsDownIsCountedAndShownAsDown() {
    Contexts.WITHOUT_STORE
        .withPropertyValues(
            "repeatguard.provider=redis",
            "repeatguard.url=redis://:hunter2@127.0.0.1:" + Loopback.freePort())
        .withBean(MeterRegistry.class, () -> meters)
        .run(
            context -> {
              // The two generations' indicators share no type.
              Object indicator = context.getBean("repeatguardHealthIndicator");
              assertThat(indicator.getClass().getMethod("health").invoke(indicator))
                  .asString()
                  .startsWith("DOWN")
                  .doesNotContain("hunter2");
              await()
                  .until(
                      () ->
                          meters.counter("repeatguard.store.failures", "operation", "ping").count()
                              > 0);
            });
  }

  @Test
  void theHealthIndicatorCanBeTurnedOff() {
    IN_MEMORY
        .withPropertyValues("management.health.repeatguard.enabled=false")
        .run(context -> assertThat(context).doesNotHaveBean("repeatguardHealthIndicator"));
  }

  @Test
  void operationsWithIdsInThemCannotFloodTheRegistry() {
    withGuard(
        IN_MEMORY,
        guard -> {
          for (int i = 0; i < OperationTags.MAX_OPERATIONS + 50; i++) {
            guard.tryRun(Key.of("ship-" + i), () -> {});
          }
          await()
              .until(
                  () ->
                      meters
                              .counter(
                                  "repeatguard.outcomes", "operation", "other", "outcome", "ran")
                              .count()
                          == 50);
          assertThat(meters.get("repeatguard.outcomes").counters())
              .hasSize(OperationTags.MAX_OPERATIONS + 1);
        });
  }

  private double outcomes(String outcome) {
    return meters.counter("repeatguard.outcomes", "operation", "ship", "outcome", outcome).count();
  }

  private void withGuard(ApplicationContextRunner application, Consumer<RepeatGuard> test) {
    application
        .withBean(MeterRegistry.class, () -> meters)
        .run(context -> test.accept(context.getBean(RepeatGuard.class)));
  }
}
