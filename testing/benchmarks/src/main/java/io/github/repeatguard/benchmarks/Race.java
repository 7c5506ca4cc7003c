package io.github.repeatguard.benchmarks;

import io.github.repeatguard.testsupport.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** RepeatGuard against the peers on one store. */
final class Race {
  /** A lone caller is the most sensitive to code that is not compiled yet, so it comes last. */
  private static final List<Load> ORDER =
      List.of(Load.STORM, Load.VIRTUAL, Load.ASYNC, Load.SERVLET, Load.ONE);

  private final Bench bench;
  private boolean passed = true;

  private Race(Bench bench) {
    this.bench = bench;
  }

  static void run(Bench bench) throws Exception {
    List<Load> loads = new ArrayList<>(bench.options.loads(bench.site));
    if (!Callers.HAS_VIRTUAL_THREADS && loads.removeIf(Load::needsVirtualThreads)) {
      bench.results.note(
          "1,000 calls in flight were not measured on %s, since this JDK has no virtual threads."
                  .formatted(bench.site)
              + " Set `REPEATGUARD_BENCHMARK_JDK` to the home of JDK 25.");
    }
    boolean delayed = loads.contains(Load.DELAYED);
    List<Load> direct = ORDER.stream().filter(loads::contains).toList();
    Race race = new Race(bench);
    // Calls through the proxy are too few to get the code compiled.
    race.race(bench.server(), direct.isEmpty() ? List.of(Load.SERVLET) : direct, direct);
    if (delayed) {
      try (Server proxy = ServerJvm.delay(bench.server())) {
        race.race(proxy, List.of(Load.DELAYED), List.of(Load.DELAYED));
      }
    }
    Calls.check(race.passed, "RepeatGuard failed a check. The report says where.");
  }

  private void race(Server server, List<Load> warmUpLoads, List<Load> loads) throws Exception {
    try (Field field = bench.site.field(server.url());
        Track track = new Track(bench.options, field)) {
      List<Contender> contenders = contenders(field, server.url());
      track.warmUp(contenders, warmUpLoads);
      for (Load load : loads) {
        Standings standings = Standings.of(bench.site, load, contenders);
        track.trials(standings);
        Compilers compilers = new Compilers();
        List<Lane> finalists = new ArrayList<>(standings.finalists());
        // One peer's lucky trial must not keep a faster one out.
        do {
          rounds(track, finalists, load);
        } while (finalists.addAll(standings.overlooked()));
        bench.results.save(compilers.row(Part.RACE, bench.site).under(load));
        for (Row row : standings.rows()) {
          bench.results.save(row);
        }
        passed &= standings.lanes().stream().allMatch(l -> l.contender.isPeer() || l.isClean());
      }
    }
  }

  private void rounds(Track track, List<Lane> lanes, Load load) throws Exception {
    // Only rounds that were run side by side are compared.
    lanes.forEach(Lane::startOver);
    for (int round = 0; round < bench.options.rounds(); round++) {
      for (int i = 0; i < lanes.size(); i++) {
        // Each round starts with another contender.
        Lane lane = lanes.get((round + i) % lanes.size());
        lane.rounds.add(track.heat(lane, load, bench.options.round()));
      }
    }
  }

  private List<Contender> contenders(Field field, String url) throws Exception {
    Stream<Contender> ours =
        bench.providers().stream()
            .map(name -> Contender.ours(name, field.own(bench.guard(name).url(url).build())));
    Stream<Contender> peers = field.peers().stream().filter(c -> bench.options.wants(c.name()));
    List<Contender> contenders = Stream.concat(ours, peers).toList();
    Calls.check(
        !contenders.isEmpty(),
        "--only matches no contender on " + bench.site + ". Try repeatguard or shedlock.");
    return contenders;
  }
}
