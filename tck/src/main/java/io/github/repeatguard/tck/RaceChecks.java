package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.THROUGHOUT;
import static io.github.repeatguard.tck.Check.Pace.WAITING;

import java.util.List;
import java.util.stream.Stream;

/** The cases of rules 1.6, 3.2 and 3.7 that aim one call at the middle of another. */
final class RaceChecks {
  private RaceChecks() {}

  static List<Check> all() {
    return Stream.of(
            bothWays(Rule.LINEARIZABLE, "the entry changes during a call", Race.changes()),
            bothWays(Rule.EXPIRES, "the entry expires during a call", Race.lastMoments()),
            bothWays(Rule.SUCCESSOR, "a takeover during a call", Race.takeovers()),
            List.of(
                new Check(
                    Rule.SUCCESSOR, "a takeover during the purge", THROUGHOUT, PurgeRace::run)))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Check> bothWays(Rule rule, String title, List<Race> races) {
    return List.of(
        new Check(rule, title + ", at random", WAITING, t -> TimedRaces.run(t, races)),
        new Check(rule, title + ", step by step", WAITING, t -> SteppedRaces.run(t, races)));
  }
}
