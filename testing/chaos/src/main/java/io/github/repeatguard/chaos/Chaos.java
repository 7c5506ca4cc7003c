package io.github.repeatguard.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;
import java.util.stream.Stream;

/** Prints progress to standard error, and a Markdown table to standard output. */
public final class Chaos {
  private static final List<String> CASES = Stream.of(Case.values()).map(Case::id).toList();
  private static final int MAX_REQUESTS = 10_000_000;
  private static final String USAGE =
      """
      Usage: scripts/chaos [CASE...] [--requests N] [--fault TEXT]...

        --requests N  the least number of requests for each case; 100,000 by default
        --fault TEXT  only the faults whose name holds this text, such as killed; may be repeated
        CASE          by default all of:
                        %s
      """
          .formatted(String.join("\n" + " ".repeat(18), CASES));

  private final List<Case> cases = new ArrayList<>();
  private int requests = 100_000;
  private final List<String> faults = new ArrayList<>();

  private Chaos(List<String> arguments) {
    Iterator<String> rest =
        arguments.stream()
            .flatMap(argument -> Stream.of(argument.strip().toLowerCase(Locale.ROOT).split("=", 2)))
            .iterator();
    while (rest.hasNext()) {
      String argument = rest.next();
      if (CASES.contains(argument)) {
        Stream.of(Case.values()).filter(known -> known.id().equals(argument)).forEach(cases::add);
      } else if (!argument.equals("--requests") && !argument.equals("--fault")) {
        throw new IllegalArgumentException("There is no case or option " + argument + ".");
      } else if (!rest.hasNext()) {
        throw new IllegalArgumentException(argument + " needs a value.");
      } else if (argument.equals("--fault")) {
        faults.add(rest.next());
      } else {
        requests = count(rest.next());
      }
    }
    if (cases.isEmpty()) {
      cases.addAll(List.of(Case.values()));
    }
  }

  /** Exits with 0 if no row failed, 2 on a bad command line, and else 1. */
  public static void main(String[] args) {
    List<String> arguments = List.of(args);
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.print(USAGE);
      return;
    }
    try {
      System.exit(new Chaos(arguments).run() ? 0 : 1);
    } catch (IllegalArgumentException e) {
      System.err.print(e.getMessage() + "\n\n" + USAGE);
      System.exit(2);
    }
  }

  private boolean run() {
    List<Row> rows = new ArrayList<>();
    for (Case subject : cases) {
      Timer limit = exitAfter(Duration.ofMinutes(10).plusMillis(3L * requests), subject);
      rows.addAll(Trial.run(subject, requests, this::isWanted));
      limit.cancel();
    }
    if (rows.isEmpty()) {
      throw new IllegalArgumentException("No fault's name holds any of " + faults + ".");
    }
    System.out.println(Row.HEADER);
    rows.forEach(row -> System.out.println(row.markdown()));
    return rows.stream().allMatch(row -> row.failures().isEmpty());
  }

  private boolean isWanted(String fault) {
    return faults.isEmpty() || faults.stream().anyMatch(fault.toLowerCase(Locale.ROOT)::contains);
  }

  /** Each wait has a bound of its own. This one is for a store that answers, but at a crawl. */
  private static Timer exitAfter(Duration limit, Case subject) {
    Timer timer = new Timer(true);
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            System.err.println(
                "FAILED: " + subject.id() + " took over " + limit.toMinutes() + " min");
            System.exit(1);
          }
        },
        limit.toMillis());
    return timer;
  }

  private static int count(String text) {
    String digits = text.replaceAll("[,_]", "");
    if (!digits.matches("[1-9]\\d{0,7}") || Integer.parseInt(digits) > MAX_REQUESTS) {
      throw new IllegalArgumentException("--requests must be a whole number up to 10,000,000.");
    }
    return Integer.parseInt(digits);
  }
}
