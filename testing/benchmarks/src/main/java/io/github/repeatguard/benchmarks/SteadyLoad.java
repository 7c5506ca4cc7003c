package io.github.repeatguard.benchmarks;

import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * RepeatGuard on a database, under a load that lasts, while entries expire and are purged.
 *
 * <p>ShedLock runs before and after it and not in between, where the purge would work in ShedLock's
 * time and slow it down.
 */
final class SteadyLoad {
  private static final Load LOAD = Load.SERVLET;
  private static final double TARGET = 4;

  /** In five minutes, each round is then long enough to hold a whole purge. */
  private static final int ROUNDS = 20;

  private static final int LAST_ROUNDS = 5;

  /** How long a provider may keep an expired entry. */
  private static final Duration PURGE_LIMIT = Duration.ofMinutes(1);

  private final Bench bench;
  private final SqlField field;
  private final Track track;
  private final List<SqlField.Backlog> backlogs = new ArrayList<>();

  private SteadyLoad(Bench bench, SqlField field, Track track) {
    this.bench = bench;
    this.field = field;
    this.track = track;
  }

  static void run(Bench bench) throws Exception {
    try (SqlField field = new SqlField(bench.site, bench.server().url());
        Track track = new Track(bench.options, field)) {
      new SteadyLoad(bench, field, track).measure();
    }
  }

  private void measure() throws Exception {
    Contender shedLock =
        field.peers().stream()
            .filter(peer -> peer.name().equals(Contender.SHEDLOCK))
            .findFirst()
            .orElseThrow();
    track.warmUp(List.of(shedLock), List.of(LOAD));
    double before = rateOf(shedLock);
    Lane ours = sustain();
    field.clear(Contender.REPEATGUARD);
    double rival = Math.max(before, rateOf(shedLock));

    List<Double> rates = ours.rounds.stream().map(heat -> heat.sample().perSecond()).toList();
    bench.results.save(
        Row.of(Part.STEADY, bench.site.toString())
            .under(LOAD)
            .number("Calls/s in the last rounds", ours.perSecond())
            .number("Their slowest", Collections.min(rates))
            .number("Their fastest", Collections.max(rates))
            .time("p99", ours.p99Nanos())
            .number("ShedLock's calls/s", rival)
            .ratio("Slowest round's ratio", Collections.min(rates) / rival)
            .ratioOfAtLeast(TARGET, ours.perSecond() / rival)
            .failedIf(!ours.isClean()));
    bench.results.save(purge(ours));
    Calls.check(ours.isClean(), "RepeatGuard failed a check");
  }

  private double rateOf(Contender peer) throws Exception {
    Standings standings = Standings.of(bench.site, LOAD, List.of(peer));
    track.trials(standings);
    Lane lane = standings.finalists().get(0);
    for (int round = 0; round < bench.options.rounds(); round++) {
      lane.rounds.add(track.heat(lane, LOAD, bench.options.round().multipliedBy(5)));
    }
    Progress.say("%s (%s): %s/s", peer.name(), lane.pool.name(), Units.number(lane.perSecond()));
    return lane.perSecond();
  }

  /** Returns a lane with the early rounds as its trials. */
  private Lane sustain() throws Exception {
    Duration time = bench.options.duration(Duration.ofMinutes(5)).dividedBy(ROUNDS);
    try (RepeatGuard guard = bench.guard(bench.site.provider).build()) {
      Contender ours = Contender.ours(bench.site.provider, guard);
      Lane lane = new Lane(ours, ours.poolsUnder(LOAD).get(0));
      // The first call creates the table.
      guard.tryRun(Request.number(Request.freshSeries()).key(), () -> true);
      for (int round = 1; round <= ROUNDS; round++) {
        // The calls go on meanwhile, since a pause would let the purge catch up.
        CompletableFuture<SqlField.Backlog> asked = CompletableFuture.supplyAsync(field::backlog);
        Heat heat = track.heatThatStays(lane, LOAD, time);
        (round > ROUNDS - LAST_ROUNDS ? lane.rounds : lane.trials).add(heat);
        SqlField.Backlog backlog = asked.get();
        backlogs.add(backlog);
        bench.results.save(
            Row.detail(Part.STEADY, bench.site + ", round " + round)
                .number("Calls/s", heat.sample().perSecond())
                .time("p99", (double) heat.sample().p99Nanos())
                .number("Rows at its start", (double) backlog.rows())
                .time("Oldest expired row", (double) backlog.overdue().toNanos()));
      }
      backlogs.add(field.backlog());
      return lane;
    }
  }

  private Row purge(Lane ours) {
    long written = Heat.calls(ours.trials) + Heat.calls(ours.rounds);
    int half = backlogs.size() / 2;
    Duration early = longestOverdue(backlogs.subList(0, half));
    Duration late = longestOverdue(backlogs.subList(half, backlogs.size()));
    return Row.of(Part.STEADY, bench.site + ", the purge")
        .under(LOAD)
        .number("Rows written", (double) written)
        .number("Rows left", (double) backlogs.get(backlogs.size() - 1).rows())
        .time("Oldest expired row, first half", (double) early.toNanos())
        .time("Second half", (double) late.toNanos())
        .target(
            "no row a minute past its expiry", longestOverdue(backlogs).compareTo(PURGE_LIMIT) < 0);
  }

  private static Duration longestOverdue(List<SqlField.Backlog> seen) {
    return Collections.max(seen.stream().map(SqlField.Backlog::overdue).toList());
  }
}
