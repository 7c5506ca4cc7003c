package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.benchmarks.Contender.Pool;
import io.github.repeatguard.benchmarks.Contender.Role;
import io.github.repeatguard.testsupport.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** RepeatGuard against the peers on one store, in one variant. */
final class Race {
  private static final int PIPELINES = 4;
  private static final int BATCH = 250;

  /** C2 takes a method at its 5,000th to 15,000th call. */
  private static final int WARM_CALLS = 15_000;

  /**
   * The share of the best pool's speed that another needs after each trial. A first may be cold.
   */
  private static final List<Double> STAYS_IN = List.of(0.4, 0.9, 1.0);

  /** A peer below this share of the best so far gets shorter rounds. */
  private static final double FAR_BEHIND = 0.6;

  private final Bench bench;
  private final Options options;
  private final Variant variant;
  private final Field field;
  private final List<Contender> contenders = new ArrayList<>();
  private final Map<Load, Callers> callers;

  /** A contender's first fault in this load. One in warm-up counts too. */
  private final Map<String, String> faults = new HashMap<>();

  private Race(Bench bench, Variant variant, Field field, String url, Map<Load, Callers> callers)
      throws Exception {
    this.bench = bench;
    this.options = bench.options;
    this.variant = variant;
    this.field = field;
    this.callers = callers;
    for (String provider : bench.providers()) {
      RepeatGuard.Builder guard = bench.guard(provider).url(url);
      guard.policy(policy -> policy.withContentWindow(variant.window()));
      contenders.add(Contender.ours(provider, field.own(guard.build())));
    }
    field.rivals(variant).stream().filter(c -> options.wants(c.name())).forEach(contenders::add);
  }

  static void run(Bench bench) throws Exception {
    Map<Load, Callers> callers = new LinkedHashMap<>();
    for (Load load : bench.options.loads()) {
      if (load == Load.VIRTUAL && !Callers.HAS_VIRTUAL_THREADS) {
        bench.results.note(
            "Virtual threads were not measured, since this JDK has none."
                + " Set `REPEATGUARD_BENCHMARK_JDK` to the home of JDK 25.");
      } else {
        callers.put(load, load.callers());
      }
    }
    boolean passed = true;
    Duration warmUp = bench.options.warmUp();
    try {
      for (Variant variant :
          callers.isEmpty() ? List.<Variant>of() : bench.options.variants(bench.site)) {
        try (Server proxy = variant == Variant.DELAY ? ServerJvm.delay(bench.server()) : null) {
          String url = (proxy != null ? proxy : bench.server()).url();
          try (Field field = bench.site.field(url)) {
            passed &= new Race(bench, variant, field, url, callers).run(warmUp);
          }
        }
        // Later variants run nearly the same code.
        warmUp = bench.options.warmUp().dividedBy(6);
      }
    } finally {
      callers.values().forEach(Callers::close);
    }
    if (!passed) {
      throw new IllegalStateException("RepeatGuard failed a check. The report says where.");
    }
  }

  private boolean run(Duration warmUp) throws Exception {
    if (contenders.isEmpty()) {
      throw new IllegalArgumentException(
          "--only matches no contender on " + bench.site + ". Try repeatguard, shedlock or bare.");
    }
    warmUp(warmUp);
    double ceiling = options.wants("pipeline") ? ceiling() : 0;
    boolean passed = true;
    // A lone caller is the most sensitive to code that is not compiled yet, so it comes last.
    for (Load load : callers.keySet().stream().sorted(Comparator.reverseOrder()).toList()) {
      Cell cell = new Cell(bench.site, variant, load, ceiling, race(load));
      bench.results.save(cell);
      passed &= cell.ours().stream().allMatch(Cell.Score::isClean);
      faults.clear();
    }
    return passed;
  }

  /** Runs each contender under each load in turn, until it is compiled or its time is up. */
  private void warmUp(Duration limit) throws Exception {
    List<Load> loads = new ArrayList<>(callers.keySet());
    // Calls add up slowly under the small loads, so those come last.
    loads.sort(Comparator.comparing(load -> load.threads < 16));
    Duration slice = Collections.min(List.of(limit, Duration.ofMillis(400)));
    for (Contender contender : contenders) {
      long start = System.nanoTime();
      long limitNanos = limit.toNanos() / (contender.role() == Role.FLOOR ? 2 : 1);
      long calls = 0;
      double compiling = 1;
      for (int pass = 0; calls < WARM_CALLS || compiling > 0.1; pass++) {
        long before = System.nanoTime();
        if (pass >= contender.pools().size() && before - start > limitNanos) {
          break;
        }
        long compiled = Gauges.compileMillis();
        Load load = loads.get(pass % loads.size());
        Pool pool = contender.pools().get(pass % contender.pools().size());
        calls += heat(new Lane(contender, pool), load, slice).sample().calls() / load.copies();
        Gauges.awaitCompilers(slice);
        compiling = (Gauges.compileMillis() - compiled) * 1e6 / (System.nanoTime() - before);
      }
      Progress.say(
          "warmed up %s with %,d keys; the compilers were last busy %.0f%% of the time",
          contender.name(), calls, compiling * 100);
    }
  }

  private double ceiling() throws Exception {
    Field.Pipeline pipeline = field.pipeline(variant);
    List<Sample> samples = new ArrayList<>();
    try (Callers senders = Callers.platform(PIPELINES)) {
      for (int round = options.quick ? 0 : -3; round < options.rounds(); round++) {
        long series = Request.freshSeries();
        Callers.Call batch =
            n ->
                pipeline.run(
                    LongStream.range(n * BATCH, (n + 1) * BATCH)
                        .mapToObj(i -> Request.number(series + i).lockName())
                        .toList());
        Sample sample = senders.runFor(options.round().dividedBy(2), batch).orThrow();
        field.clear(Contender.BARE);
        if (round >= 0) {
          samples.add(sample);
        } else {
          Gauges.awaitCompilers(options.round());
        }
      }
    }
    double ceiling = Sample.median(samples, Sample::perSecond) * BATCH;
    Progress.say("%s, %s: a full pipeline does %s/s", bench.site, variant, Units.number(ceiling));
    return ceiling;
  }

  private List<Cell.Score> race(Load load) throws Exception {
    List<Lane> lanes = new ArrayList<>();
    for (Contender contender : contenders) {
      lanes.add(bestPool(contender, load));
    }

    Gauges.awaitCompilers(options.round());
    List<Lane> peers = lanes.stream().filter(lane -> lane.contender.role() == Role.PEER).toList();
    for (int round = 0; round < options.rounds(); round++) {
      double bestPeer = best(peers);
      for (int i = 0; i < lanes.size(); i++) {
        // Each round starts with another contender.
        Lane lane = lanes.get((round + i) % lanes.size());
        Role role = lane.contender.role();
        boolean brief =
            role == Role.FLOOR || (role == Role.PEER && lane.fastest < bestPeer * FAR_BEHIND);
        Duration time = options.round().dividedBy(brief ? 3 : 1);
        lane.heats.add(heat(lane, load, time));
      }
    }
    return lanes.stream()
        .map(l -> Cell.Score.of(l.contender, l.pool, l.heats, faults.get(l.contender.name())))
        .toList();
  }

  /** Tries each pool, and then again those that are close. This is also the load's own warm-up. */
  private Lane bestPool(Contender contender, Load load) throws Exception {
    List<Lane> lanes = new ArrayList<>();
    contender.pools().forEach(pool -> lanes.add(new Lane(contender, pool)));
    boolean once = options.quick || contender.role() == Role.FLOOR || load.threads <= 4;
    for (double share : once ? List.of(1.0) : STAYS_IN) {
      for (Lane lane : lanes) {
        heat(lane, load, options.round().dividedBy(3));
      }
      double best = best(lanes);
      lanes.removeIf(lane -> lane.fastest < best * share);
      if (lanes.size() == 1) {
        break;
      }
    }
    return Collections.max(lanes, Comparator.comparingDouble(lane -> lane.fastest));
  }

  private static double best(List<Lane> lanes) {
    return lanes.stream().mapToDouble(lane -> lane.fastest).max().orElse(0);
  }

  private Heat heat(Lane lane, Load load, Duration time) throws Exception {
    Contender contender = lane.contender;
    Pool pool = lane.pool;
    long serverBefore = options.verbose ? Gauges.serverCpuNanos() : 0;
    Callers threads = requireNonNull(callers.get(load));
    Heat heat = Heat.run(pool.guard(), contender.hasWindow(), threads, load.copies(), time);
    Sample sample = heat.sample();
    lane.fastest = Math.max(lane.fastest, sample.perSecond());
    if (options.verbose) {
      Progress.say(
          "    %s (%s), %s: %s/s, p99 %s, CPU a call %s here and %s in the server",
          contender.name(),
          pool.name(),
          load.title,
          Units.number(sample.perSecond()),
          Units.time((double) sample.p99Nanos()),
          Units.time(sample.cpuNanosPerCall()),
          Units.time((double) (Gauges.serverCpuNanos() - serverBefore) / sample.calls()));
    }
    if (sample.firstError() != null) {
      Progress.say(
          "%d calls of %s threw %s", sample.errors(), contender.name(), sample.firstError());
      if (contender.role() == Role.OURS) {
        faults.putIfAbsent(contender.name(), "a call threw");
      }
    }
    heat.fault().ifPresent(fault -> faults.putIfAbsent(contender.name(), fault));
    field.clear(contender.name());
    return heat;
  }

  /** A contender on one of its pools, under one load. */
  private static final class Lane {
    final Contender contender;
    final Pool pool;
    final List<Heat> heats = new ArrayList<>();

    /** Its fastest round so far. Noise only ever slows one. */
    double fastest;

    Lane(Contender contender, Pool pool) {
      this.contender = contender;
      this.pool = pool;
    }
  }
}
