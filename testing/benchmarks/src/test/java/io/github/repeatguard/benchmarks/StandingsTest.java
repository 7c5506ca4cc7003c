package io.github.repeatguard.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.benchmarks.Contender.AsyncGuard;
import io.github.repeatguard.benchmarks.Contender.Pool;
import io.github.repeatguard.benchmarks.Row.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StandingsTest {
  private static final Map<String, Integer> SPEEDS =
      Map.of(
          "jedis", 3000,
          "jedis async", 6000,
          "redisson", 400,
          "small", 700,
          "large", 900,
          "spring", 1000,
          "rlock", 200,
          "rlock async", 2000);

  private static final List<Contender> CONTENDERS =
      List.of(
          ours("redis", pool("jedis"), async("jedis async")),
          ours("redisson", pool("redisson")),
          Contender.shedLock(List.of(pool("small"), pool("large"))),
          Contender.mutex(Contender.SPRING, List.of(pool("spring"))),
          Contender.mutex(RedisField.RLOCK, List.of(pool("rlock"), async("rlock async"))));

  @Test
  void everyPeerThatIsCloseGetsRoundsOnItsBestPool() {
    assertThat(race(Load.SERVLET).finalists())
        .extracting(lane -> lane.pool.name())
        .containsExactly("jedis", "redisson", "large", "spring");
  }

  @Test
  void theRivalIsTheFastestPeer() {
    assertThat(results(race(Load.SERVLET)))
        .containsExactly(
            "redis: 3.00x spring-integration, MET",
            "redis (redisson): 0.40x spring-integration, MISSED");
  }

  @Test
  void aPeerThatATargetNamesGetsRoundsHoweverSlowItIs() {
    assertThat(results(race(Load.ONE))).contains("redis (redisson): 2.00x rlock, MET");
  }

  @Test
  void aPeerThatLuckyTrialsKeptOutIsCalledBack() {
    Standings standings = race(Load.SERVLET);
    assertThat(standings.overlooked()).isEmpty();

    standings.finalists().forEach(lane -> lane.rounds.set(0, heat(150, Optional.empty())));

    assertThat(standings.overlooked())
        .extracting(lane -> lane.pool.name())
        .containsExactly("rlock");
  }

  @Test
  void aStormHasOnlyThePeersThatRefuseARepeat() {
    assertThat(results(race(Load.STORM))).contains("redis: 3.33x shedlock, MISSED");
  }

  @Test
  void aPeerMayUseItsOwnAsynchronousCalls() {
    assertThat(results(race(Load.ASYNC))).containsExactly("redis: 3.00x rlock, MISSED");
  }

  @Test
  void aFaultInATrialFailsTheTarget() {
    Standings standings = race(Load.SERVLET);
    standings.lanes().get(0).trials.add(heat(1, Optional.of("a key ran twice at a time")));

    assertThat(results(standings)).contains("redis: 3.00x spring-integration, FAILED");
  }

  private static Standings race(Load load) {
    Standings standings = Standings.of(Site.REDIS, load, CONTENDERS);
    standings.lanes().forEach(l -> l.trials.add(heat(SPEEDS.get(l.pool.name()), Optional.empty())));
    standings.finalists().forEach(lane -> lane.rounds.addAll(lane.trials));
    return standings;
  }

  private static List<String> results(Standings standings) {
    return standings.rows().stream()
        .filter(row -> row.verdict() != Verdict.NO_TARGET)
        .map(
            row ->
                "%s: %s %s, %s"
                    .formatted(
                        row.subject(),
                        row.columns().get(Row.RATIO),
                        row.columns().get("Rival"),
                        row.verdict()))
        .toList();
  }

  private static Heat heat(int perSecond, Optional<String> fault) {
    return new Heat(new Sample(perSecond, 1_000_000_000, 1, 1, 0, null), fault);
  }

  private static Contender ours(String provider, Pool... pools) {
    return new Contender(Contender.nameOf(provider), provider, true, List.of(pools));
  }

  private static Pool pool(String name) {
    return new Pool(name, (request, action) -> action.run());
  }

  private static Pool async(String name) {
    return new Pool(name, (AsyncGuard) (request, action) -> action.get());
  }
}
