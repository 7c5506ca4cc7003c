package io.github.repeatguard.benchmarks;

import io.github.repeatguard.benchmarks.Contender.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A contender on one of its pools, and what it has done there under one load. */
final class Lane {
  final Contender contender;
  final Pool pool;

  /** The short heats that decide whether it gets rounds. */
  final List<Heat> trials = new ArrayList<>();

  final List<Heat> rounds = new ArrayList<>();

  /** Heats that no longer count for its speed, but still for its check. */
  private final List<Heat> discarded = new ArrayList<>();

  Lane(Contender contender, Pool pool) {
    this.contender = contender;
    this.pool = pool;
  }

  void startOver() {
    discarded.addAll(rounds);
    rounds.clear();
  }

  /** Returns the calls a second of its best trial, since noise only ever slows one. */
  double bestTrial() {
    return trials.stream().mapToDouble(heat -> heat.sample().perSecond()).max().orElse(0);
  }

  double perSecond() {
    return rounds.isEmpty() ? bestTrial() : median(Sample::perSecond);
  }

  double ratioTo(Lane rival) {
    return Sample.ratio(samples(), rival.samples());
  }

  double p99Nanos() {
    return median(sample -> (double) sample.p99Nanos());
  }

  boolean isClean() {
    return heats().allMatch(heat -> heat.fault().isEmpty() && heat.sample().errors() == 0);
  }

  /** Returns its line among all the contenders. */
  Row detail(Part part, Site site) {
    return Row.detail(part, site + ": " + contender.name())
        .with("Pool", pool.name())
        .with("From", rounds.isEmpty() ? "trials" : "rounds")
        .number("Calls/s", perSecond())
        .time("p99", p99Nanos())
        .time("Client CPU a call", median(Sample::cpuNanosPerCall))
        .with("Check", check());
  }

  private String check() {
    String threw = heats().anyMatch(heat -> heat.sample().errors() > 0) ? "some calls threw" : null;
    String fault = heats().flatMap(heat -> heat.fault().stream()).findFirst().orElse(threw);
    return Objects.requireNonNullElse(fault, "passed");
  }

  private double median(ToDoubleFunction<Sample> figure) {
    return Sample.median(rounds.isEmpty() ? trials : rounds, h -> figure.applyAsDouble(h.sample()));
  }

  private List<Sample> samples() {
    return rounds.stream().map(Heat::sample).toList();
  }

  private Stream<Heat> heats() {
    return Stream.of(trials, discarded, rounds).flatMap(List::stream);
  }
}
