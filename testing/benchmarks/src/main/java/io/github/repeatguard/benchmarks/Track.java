package io.github.repeatguard.benchmarks;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Where contenders warm up and run their heats: one store, and the callers of each load. */
final class Track implements AutoCloseable {
  private final Options options;
  private final Field field;
  private final Map<Load, Callers> callers = new EnumMap<>(Load.class);

  Track(Options options, Field field) {
    this.options = options;
    this.field = field;
  }

  /**
   * Gives the contenders equal turns under each load, until all are compiled. They share code, so
   * one that came late would undo the others' compilation. Throws if RepeatGuard fails a check.
   */
  void warmUp(List<Contender> contenders, List<Load> loads) throws Exception {
    Compilers.warmUp(
        options.warmUp().multipliedBy(contenders.size()),
        pass -> {
          for (Load load : loads) {
            for (Contender contender : contenders) {
              List<Contender.Pool> pools = contender.poolsUnder(load);
              if (!pools.isEmpty()) {
                warmUp(new Lane(contender, pools.get(pass % pools.size())), load);
              }
            }
          }
        });
  }

  private void warmUp(Lane lane, Load load) throws Exception {
    lane.trials.add(heat(lane, load, options.round()));
    Calls.check(lane.contender.isPeer() || lane.isClean(), "RepeatGuard failed a check in warm-up");
  }

  /**
   * Empties the store, tries each lane, and then again those that are close. This is also the
   * load's own warm-up.
   */
  void trials(Standings standings) throws Exception {
    List<Lane> running = standings.lanes();
    for (Contender contender : running.stream().map(lane -> lane.contender).distinct().toList()) {
      if (!field.leavesWork(contender)) {
        field.clear(contender.name());
      }
    }
    for (double share : options.quick ? List.of(1.0) : Standings.STAYS_IN) {
      for (Lane lane : running) {
        lane.trials.add(heat(lane, standings.load(), options.round().dividedBy(3)));
      }
      running = standings.within(share);
    }
    new Compilers().await();
  }

  /** Runs one heat, and then deletes its entries if they would cost the next heat anything. */
  Heat heat(Lane lane, Load load, Duration time) throws Exception {
    Heat heat = heatThatStays(lane, load, time);
    if (field.leavesWork(lane.contender)) {
      field.clear(lane.contender.name());
    }
    return heat;
  }

  /** Runs one heat, and leaves its entries in the store. */
  Heat heatThatStays(Lane lane, Load load, Duration time) throws Exception {
    Contender contender = lane.contender;
    long serverBefore = options.verbose ? Gauges.serverCpuNanos() : 0;
    Callers threads = callers.computeIfAbsent(load, Load::callers);
    Heat heat = Heat.run(lane.pool.guard(), contender.hasWindow(), threads, load.copies(), time);
    Sample sample = heat.sample();
    if (options.verbose) {
      Progress.say(
          "    %s (%s), %s: %s/s, p99 %s, CPU a call %s here and %s in the server",
          contender.name(),
          lane.pool.name(),
          load.title,
          Units.number(sample.perSecond()),
          Units.time((double) sample.p99Nanos()),
          Units.time(sample.cpuNanosPerCall()),
          Units.time((double) (Gauges.serverCpuNanos() - serverBefore) / sample.calls()));
    }
    if (sample.firstError() != null) {
      Progress.say(
          "%d calls of %s threw %s", sample.errors(), contender.name(), sample.firstError());
    }
    heat.fault().ifPresent(fault -> Progress.say("%s: %s", contender.name(), fault));
    return heat;
  }

  @Override
  public void close() {
    callers.values().forEach(Callers::close);
  }
}
