package io.github.repeatguard.spring.operations;

import io.github.repeatguard.Key;
import io.github.repeatguard.Listener;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.spi.StoreException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Counts a guard's events by operation, and never by key. */
final class Metrics implements Listener {
  static final String FAILED = "failed";

  private final MeterRegistry registry;
  private final OperationTags tags;

  /** Only the thread that delivers events touches it. */
  private final Map<String, Meters> byOperation = new HashMap<>();

  Metrics(MeterRegistry registry, OperationTags tags) {
    this.tags = tags;
    this.registry = registry;
  }

  @Override
  public void onOutcome(Key key, Outcome<?> outcome) {
    metersOf(key).count(nameOf(outcome));
  }

  @Override
  public void onFailure(Key key) {
    metersOf(key).count(FAILED);
  }

  @Override
  public void onLeaseLost(Key key) {
    metersOf(key).leasesLost.increment();
  }

  @Override
  public void onStoreFailure(Key key, StoreException failure) {
    metersOf(key).storeFailures.increment();
  }

  @Override
  public void onStoreCall(Key key, Duration time) {
    metersOf(key).storeCalls.record(time);
  }

  private Meters metersOf(Key key) {
    return byOperation.computeIfAbsent(tags.of(key), Meters::new);
  }

  static String nameOf(Outcome<?> outcome) {
    if (outcome instanceof Outcome.Ran<?> ran) {
      return ran.confirmed() ? "ran" : "ran_unconfirmed";
    } else if (outcome instanceof Outcome.Replayed<?>) {
      return "replayed";
    } else if (outcome instanceof Outcome.Mismatch<?>) {
      return "mismatch";
    } else if (outcome instanceof Outcome.InDoubt<?>) {
      return "in_doubt";
    }
    return outcome.isDone() ? "already_done" : "in_progress";
  }

  private final class Meters {
    private final String operation;
    private final Map<String, Counter> outcomes = new HashMap<>();
    private final Counter leasesLost;
    private final Counter storeFailures;
    private final Timer storeCalls;

    Meters(String operation) {
      this.operation = operation;
      leasesLost = counter("leases.lost", "Leases lost by a running call").register(registry);
      storeFailures =
          counter("store.failures", "Calls to the store that failed").register(registry);
      storeCalls =
          Timer.builder("repeatguard.store.calls")
              .description("Time that the store took to answer")
              .tag("operation", operation)
              .register(registry);
    }

    void count(String outcome) {
      outcomes.computeIfAbsent(outcome, this::outcomeCounter).increment();
    }

    private Counter outcomeCounter(String outcome) {
      return counter("outcomes", "Guarded calls").tag("outcome", outcome).register(registry);
    }

    private Counter.Builder counter(String name, String description) {
      return Counter.builder("repeatguard." + name)
          .description(description)
          .tag("operation", operation);
    }
  }
}
