package io.github.repeatguard.tck;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One case of a rule. Its body may be run again, with a new trial. */
record Check(Rule rule, String title, Pace pace, Body body) {
  /** When a case runs. */
  enum Pace {
    /** Before all others, since its hook may alter a table, which waits for open transactions. */
    ALONE,
    /** Light, and sharpest on a quiet machine. All of these run next, together. */
    EARLY,
    /** Mostly waits, so it overlaps with all that remain. */
    WAITING,
    /** Keeps a processor busy, so few run at a time. */
    BUSY,
    /** Light and long, so it starts with the early cases and none waits for it. */
    THROUGHOUT
  }

  interface Body {
    void run(Trial trial) throws Exception;
  }

  static List<Check> of(Set<Rule> rules) {
    return Stream.of(
            AcquireChecks.all(),
            OrderChecks.all(),
            RaceChecks.all(),
            IsolationChecks.all(),
            ReplaceChecks.all(),
            ExpiryChecks.all(),
            ClientChecks.all(),
            ValueChecks.all(),
            OutageChecks.all(),
            LostReplyChecks.all(),
            ThreadChecks.all(),
            SubmitChecks.all(),
            JoinChecks.all(),
            DoubtScenarios.all(),
            CallScenarios.all(),
            HoldScenarios.all(),
            RepeatScenarios.all())
        .flatMap(List::stream)
        .filter(check -> rules.contains(check.rule))
        .sorted(Comparator.comparing(Check::rule))
        .toList();
  }

  String name() {
    return rule.number + " " + title;
  }
}
