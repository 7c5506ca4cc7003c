package io.github.repeatguard.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.tck.ToyStore.Request;
import io.github.repeatguard.tck.Verdict.Status;
import io.github.repeatguard.tck.Wrong.Breaks;
import io.github.repeatguard.tck.WrongInRace.ReadDeletesByKey;
import io.github.repeatguard.tck.WrongInRace.ReplaceLeavesAnExpiredEntry;
import io.github.repeatguard.tck.WrongInRace.SweepsKeyByKey;
import java.net.InetSocketAddress;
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
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class WrongProvidersTest {
  private final ExecutorService runs = Executors.newFixedThreadPool(24);

  @AfterEach
  void stopRuns() {
    runs.shutdownNow();
  }

  @Test
  void everyRuleHasAProviderThatBreaksIt() {
    assertThat(Wrong.all()).hasSizeGreaterThanOrEqualTo(100);
    assertThat(Wrong.all().stream().flatMap(type -> Arrays.stream(breaks(type).value())))
        .contains(Rule.values());
  }

  /** The sound providers run amid the others, which shows that the load alone fails nobody. */
  @TestFactory
  List<DynamicTest> wrongProvidersAreCaughtAndSoundOnesAreNot() {
    List<DynamicTest> tests = new ArrayList<>();
    tests.add(started("a sound provider passes every rule", WrongProvidersTest::soundPasses));
    tests.add(started("stalls raise no false alarm", WrongProvidersTest::stallsAreNoFault));
    tests.add(
        started(
            "sound steps raise no false alarm",
            () -> passes(store -> new OptimisticToy().connectTo(store), "1.6,3.2,3.7")));
    tests.add(
        started(
            "the guide's grouping provider passes",
            () -> passes(GuideClients::pipelined, "1.1,1.2,1.4,1.8,2,4")));
    tests.add(
        started(
            "the guide's versioned provider passes",
            () -> passes(GuideClients::withRevisions, "1.1,1.2,2,3.2,3.6,3.7")));
    for (Class<?> type : Wrong.all()) {
      for (Rule rule : breaks(type).value()) {
        String name = "rule " + rule.number + " catches " + type.getSimpleName();
        tests.add(started(name, () -> caught(type, rule, ToyTck::of)));
      }
    }
    for (Class<?> type :
        List.of(ReadDeletesByKey.class, SweepsKeyByKey.class, ReplaceLeavesAnExpiredEntry.class)) {
      String name = type.getSimpleName() + " is caught with no proxy";
      tests.add(started(name, () -> caught(type, breaks(type).value()[0], ToyTck::withNoProxy)));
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
      ToyTck stalling = ToyTck.of(store, address -> new Stalling().connectTo(address));
      Report report = Session.run(stalling, Rule.select("1.2,2.2,3.1,3.2,3.4,G.2,G.3"));
      assertThat(report.verdicts()).as("%s", report).noneMatch(verdict -> verdict.fails(false));
      return report;
    }
  }

  static Report passes(Function<InetSocketAddress, LockProvider> connect, String rules)
      throws Exception {
    try (ToyStore store = new ToyStore()) {
      Report report = Session.run(ToyTck.of(store, connect), Rule.select(rules));
      assertThat(report.failures(true)).as("%s", report).isZero();
      return report;
    }
  }

  static Report caught(Class<?> type, Rule rule, BiFunction<ToyStore, String, ToyTck> hooks)
      throws Exception {
    List<Check> checks =
        Check.of(Set.of(rule)).stream()
            .filter(check -> check.title().startsWith(breaks(type).in()))
            .toList();
    try (ToyStore store = new ToyStore()) {
      Report report = Session.run(hooks.apply(store, type.getSimpleName()), checks);
      assertThat(report.verdicts())
          .as("%s%n%s", type.getSimpleName(), report)
          .filteredOn(verdict -> verdict.status() == Status.FAILED)
          .anySatisfy(
              verdict ->
                  assertThat(verdict.cause()).isInstanceOfAny(Violation.class, Inconclusive.class));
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
