package io.github.repeatguard.chaos;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A kind of fault that comes again and again in one run, as often as its share says. */
record Strike(String name, int share, Fault.Injection injection) {
  /** Returns about so many faults in a random order, with at least one of each kind. */
  static List<Strike> plan(List<Strike> kinds, int faults) {
    int shares = kinds.stream().mapToInt(Strike::share).sum();
    List<Strike> plan = new ArrayList<>();
    for (Strike kind : kinds) {
      plan.addAll(Collections.nCopies(Math.max(0, faults * kind.share - 1) / shares + 1, kind));
    }
    Collections.shuffle(plan);
    return plan;
  }

  /** Says how often each kind stands in a plan. */
  static String describe(List<Strike> plan) {
    return plan.stream()
        .map(kind -> kind.name + " x" + Collections.frequency(plan, kind))
        .distinct()
        .sorted()
        .collect(joining(", "));
  }
}
