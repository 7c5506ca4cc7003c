package io.github.repeatguard.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.ToyStore.Request;
import io.github.repeatguard.tck.Verdict.Status;
import io.github.repeatguard.tck.Wrong.Breaks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class WrongProvidersTest {
  private final ExecutorService runs = Executors.newFixedThreadPool(16);

  @AfterEach
  void stopRuns() {
    runs.shutdownNow();
  }

  @Test
  void everyRuleHasAProviderThatBreaksIt() {
    assertThat(Wrong.all()).hasSizeGreaterThanOrEqualTo(25);
    assertThat(Wrong.all().stream().flatMap(type -> Arrays.stream(breaks(type).value())))
        .contains(Rule.values());
  }

  /** The sound providers run amid the others, which shows that the load alone fails nobody. */
  @TestFactory
  List<DynamicTest> wrongProvidersAreCaughtAndSoundOnesAreNot() {
    List<DynamicTest> tests = new ArrayList<>();
    tests.add(started("a sound provider passes every rule", WrongProvidersTest::soundPasses));
    tests.add(started("stalls raise no false alarm", WrongProvidersTest::stallsAreNoFault));
    for (Class<?> type : Wrong.all()) {
      for (Rule rule : breaks(type).value()) {
        String name = "rule " + rule.number + " catches " + type.getSimpleName();
        tests.add(started(name, () -> caught(type, rule)));
      }
    }
    return tests;
  }

  private DynamicTest started(String name, Callable<Report> test) {
    Future<Report> run = runs.submit(test);
    return dynamicTest(name, () -> Trial.result(run));
  }

  private static Report soundPasses() throws Exception {
    try (ToyStore store = new ToyStore()) {
      Report report = Session.run(ToyTck.of(store, ""), Rule.select(""));
      assertThat(report.verdicts()).as("%s", report).noneMatch(verdict -> verdict.fails(true));
      assertThat(store.count("")).as("keys").isPositive().isEqualTo(store.count("tck-"));
      assertThat(store.latestExpiry() - System.currentTimeMillis())
          .as("how long the leftovers stay")
          .isLessThanOrEqualTo(Duration.ofMinutes(10).toMillis());
      return report;
    }
  }

  private static Report stallsAreNoFault() throws Exception {
    try (ToyStore store = new ToyStore()) {
      ToyTck stalling =
          new ToyTck(store, "") {
            @Override
            protected LockProvider newProvider() {
              return new Stalling().connectTo(store.address());
            }
          };
      Report report = Session.run(stalling, Rule.select("1.2,2.2,3.1,3.2,3.4,G.2,G.3"));
      assertThat(report.verdicts()).as("%s", report).noneMatch(verdict -> verdict.fails(false));
      return report;
    }
  }

  private static Report caught(Class<?> type, Rule rule) throws Exception {
    try (ToyStore store = new ToyStore()) {
      Report report = Session.run(ToyTck.of(store, type.getSimpleName()), Set.of(rule));
      String title = breaks(type).in();
      assertThat(report.verdicts())
          .as("%s%n%s", type.getSimpleName(), report)
          .filteredOn(verdict -> verdict.status() == Status.FAILED)
          .filteredOn(verdict -> title.isEmpty() || verdict.check().title().equals(title))
          .anySatisfy(
              verdict ->
                  assertThat(verdict.cause())
                      .isInstanceOfAny(Violation.class, Inconclusive.class, StoreException.class));
      return report;
    }
  }

  private static Breaks breaks(Class<?> type) {
    return type.getAnnotation(Breaks.class);
  }

  /** Now and then a request or a reply is held up for longer than the expiry slack. */
  private static final class Stalling extends Toy {
    @Override
    Entry exchange(Request request) {
      maybeStall();
      Entry live = super.exchange(request);
      maybeStall();
      return live;
    }

    private static void maybeStall() {
      if (ThreadLocalRandom.current().nextInt(20) == 0) {
        LockSupport.parkNanos(Duration.ofMillis(600).toNanos());
      }
    }
  }
}
