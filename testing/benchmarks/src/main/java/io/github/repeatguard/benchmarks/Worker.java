package io.github.repeatguard.benchmarks;

import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** The measured JVM. Its arguments are a store, its parts, the run's file, and the options. */
final class Worker {
  /** The exit status after a failure that the results already name. */
  static final int FAILED_IN_PART = 3;

  private Worker() {}

  public static void main(String[] arguments) {
    exitWithParent();
    Logger.getLogger("").setLevel(Level.WARNING);
    Options options = Options.parse(Arrays.copyOfRange(arguments, 3, arguments.length));
    Results results = new Results(Path.of(arguments[2]));
    boolean passed = true;
    try (Bench bench = new Bench(Site.valueOf(arguments[0]), options, results)) {
      for (Part part : Stream.of(arguments[1].split(",")).map(Part::valueOf).toList()) {
        Progress.say("== %s: %s", bench.site, part);
        try {
          part.run(bench);
        } catch (Exception | Error e) {
          passed = false;
          bench.results.note("**The part `%s` failed on %s.**".formatted(part, bench.site));
          System.getLogger("benchmark").log(System.Logger.Level.ERROR, part + " failed", e);
          // The server may be the cause, or hold what the part left.
          bench.stopServer();
        }
      }
    }
    // Some peers leave threads that are no daemons.
    System.exit(passed ? 0 : FAILED_IN_PART);
  }

  /** The input ends when the parent does, however it ends. The servers then end with this JVM. */
  private static void exitWithParent() {
    FutureTask<Boolean> watch =
        new FutureTask<>(
            () -> {
              System.in.transferTo(OutputStream.nullOutputStream());
              System.exit(1);
              return true;
            });
    Thread thread = new Thread(watch, "parent-watch");
    thread.setDaemon(true);
    thread.start();
  }
}
