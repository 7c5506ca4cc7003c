package io.github.repeatguard.benchmarks;

import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.testsupport.ChildJvm;
import java.util.ArrayList;
import java.util.List;

/** Times a new JVM from the start of {@code main} to the end of its first guarded call. */
final class StartUp {
  private StartUp() {}

  static void run(Bench bench) throws Exception {
    for (String provider : bench.providers()) {
      String[] arguments =
          bench.site == Site.MEMORY ? new String[0] : new String[] {bench.server().url(), provider};
      List<String[]> runs = new ArrayList<>();
      for (int i = 0; i < Math.min(3, bench.options.rounds()); i++) {
        try (ChildJvm child = ServerJvm.jvm(StartUp.class, arguments)) {
          runs.add(child.nextLine(ServerJvm.START_LIMIT).split(" "));
        }
      }
      bench.results.save(
          Row.of(Part.STARTUP, bench.subject(provider))
              .time("Guard created", Sample.median(runs, run -> Double.parseDouble(run[0])))
              .time("First call done", Sample.median(runs, run -> Double.parseDouble(run[1]))));
    }
  }

  /** Prints both times in nanoseconds. The arguments are a URL and a provider, or none. */
  public static void main(String[] arguments) {
    long start = System.nanoTime();
    try (RepeatGuard guard =
        arguments.length == 0
            ? RepeatGuard.inMemory()
            : RepeatGuard.builder().url(arguments[0]).provider(arguments[1]).build()) {
      long created = System.nanoTime() - start;
      Calls.expect(Outcome.Ran.class, guard.tryRun(Key.of("start", start), () -> true));
      long done = System.nanoTime() - start;
      System.out.println(created + " " + done);
    }
  }
}
