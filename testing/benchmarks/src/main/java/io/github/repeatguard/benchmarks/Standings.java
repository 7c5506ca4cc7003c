package io.github.repeatguard.benchmarks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The lanes of one store under one load: which are still in the running, and how they compare. */
record Standings(Site site, Load load, List<Lane> lanes) {
  /**
   * The share of the fastest peer's speed that a lane needs after each of its trials. The first is
   * low, since one trial may be unlucky.
   */
  static final List<Double> STAYS_IN = List.of(0.35, 0.6, 0.75);

  static Standings of(Site site, Load load, List<Contender> contenders) {
    return new Standings(
        site,
        load,
        contenders.stream()
            .flatMap(each -> each.poolsUnder(load).stream().map(pool -> new Lane(each, pool)))
            .toList());
  }

  /**
   * Returns RepeatGuard's lanes, and those with this share of the fastest peer's speed. A peer that
   * a target names is held only to its own best pool.
   */
  List<Lane> within(double share) {
    return lanes.stream()
        .filter(lane -> !lane.contender.isPeer() || lane.bestTrial() >= share * pace(lane))
        .toList();
  }

  /** Returns the best lane of each contender that is still in the running after the trials. */
  List<Lane> finalists() {
    List<Lane> close = within(STAYS_IN.get(STAYS_IN.size() - 1));
    return bestOfEach().stream().filter(close::contains).toList();
  }

  /** Returns the peers that got no rounds, though their trials beat all the peers' rounds. */
  List<Lane> overlooked() {
    double fastest =
        peers().filter(lane -> !lane.rounds.isEmpty()).mapToDouble(Lane::perSecond).max().orElse(0);
    return bestOfEach().stream()
        .filter(lane -> lane.rounds.isEmpty() && lane.bestTrial() > fastest)
        .toList();
  }

  /** Returns a row for each contender, and one for each of RepeatGuard's targets. */
  List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    bestOfEach().forEach(lane -> rows.add(lane.detail(Part.RACE, site).under(load)));
    for (Lane ours : lanes) {
      targetOf(ours)
          .ifPresent(
              target -> rival(target).ifPresent(rival -> rows.add(compare(ours, rival, target))));
    }
    return rows;
  }

  private Row compare(Lane ours, Lane rival, Target target) {
    boolean redisson = ours.contender.name().equals(Contender.nameOf("redisson"));
    return Row.of(Part.RACE, site + (redisson ? " (redisson)" : ""))
        .under(load)
        .number("Calls/s", ours.perSecond())
        .time("p99", ours.p99Nanos())
        .with("Rival", rival.contender.name())
        .number("Its calls/s", rival.perSecond())
        .time("Its p99", rival.p99Nanos())
        .ratioOfAtLeast(target.ratio(), ours.ratioTo(rival))
        .failedIf(!ours.isClean());
  }

  private Optional<Lane> rival(Target target) {
    return peers()
        .filter(lane -> !lane.rounds.isEmpty())
        .filter(lane -> target.peer() == null || target.peer().equals(lane.contender.name()))
        .max(Comparator.comparingDouble(Lane::perSecond));
  }

  private double pace(Lane lane) {
    boolean named =
        lanes.stream()
            .flatMap(ours -> targetOf(ours).stream())
            .anyMatch(target -> lane.contender.name().equals(target.peer()));
    return (named ? lanesOf(lane.contender) : peers())
        .mapToDouble(Lane::bestTrial)
        .max()
        .orElseThrow();
  }

  private List<Lane> bestOfEach() {
    return lanes.stream()
        .map(lane -> lane.contender)
        .distinct()
        .flatMap(each -> lanesOf(each).max(Comparator.comparingDouble(Lane::bestTrial)).stream())
        .toList();
  }

  private Optional<Target> targetOf(Lane lane) {
    return Optional.ofNullable(lane.contender.provider()).flatMap(name -> Target.of(name, load));
  }

  private Stream<Lane> lanesOf(Contender contender) {
    return lanes.stream().filter(lane -> lane.contender.equals(contender));
  }

  private Stream<Lane> peers() {
    return lanes.stream().filter(lane -> lane.contender.isPeer());
  }
}
