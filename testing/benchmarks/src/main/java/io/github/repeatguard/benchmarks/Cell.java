package io.github.repeatguard.benchmarks;

import io.github.repeatguard.benchmarks.Contender.Role;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The result of contenders that took turns under one load. It is saved and replaced as a whole, so
 * a ratio never mixes two runs.
 *
 * @param ceiling requests a second through a full pipeline, or 0 if that was not measured
 */
record Cell(Site site, Variant variant, Load load, double ceiling, List<Score> scores) {
  /** One contender's medians. {@code slowest} and {@code fastest} are single rounds. */
  record Score(
      String name,
      Role role,
      String pool,
      double perSecond,
      double slowest,
      double fastest,
      double p99Nanos,
      double cpuNanos,
      long reruns,
      long errors,
      @Nullable String fault) {
    static Score of(
        Contender contender, Contender.Pool pool, List<Heat> heats, @Nullable String fault) {
      List<Sample> samples = heats.stream().map(Heat::sample).toList();
      return new Score(
          contender.name(),
          contender.role(),
          pool.name(),
          Sample.median(samples, Sample::perSecond),
          samples.stream().mapToDouble(Sample::perSecond).min().orElseThrow(),
          samples.stream().mapToDouble(Sample::perSecond).max().orElseThrow(),
          Sample.median(samples, sample -> (double) sample.p99Nanos()),
          Sample.median(samples, Sample::cpuNanosPerCall),
          heats.stream().mapToLong(Heat::reruns).sum(),
          samples.stream().mapToLong(Sample::errors).sum(),
          fault);
    }

    static boolean isClean(Score score) {
      return score.fault == null;
    }

    String check() {
      return (fault != null ? "FAILED: " + fault : "passed")
          + (reruns > 0 ? "; %s repeats ran".formatted(Units.number((double) reruns)) : "")
          + (errors > 0 ? "; %d calls threw".formatted(errors) : "");
    }
  }

  List<Score> ours() {
    return scores.stream().filter(score -> score.role == Role.OURS).toList();
  }

  Optional<Score> fastest(Role role) {
    return scores.stream()
        .filter(score -> score.role == role)
        .max(Comparator.comparingDouble(Score::perSecond));
  }

  String target() {
    return Units.number(load.target) + "x" + (load == Load.SERVLET ? ", p99 no worse" : "");
  }

  String verdict(Score ours, Score peer) {
    if (!Score.isClean(ours)) {
      return "FAILED";
    } else if (ours.perSecond < peer.perSecond * load.target) {
      return "missed";
    }
    return load == Load.SERVLET && ours.p99Nanos > peer.p99Nanos ? "missed (p99)" : "met";
  }
}
