package io.github.repeatguard.benchmarks;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/**
 * Runs each store's parts in a JVM of their own, so that no store shapes another's compiled code.
 */
public final class Benchmark {
  private final Options options;
  private final List<String> arguments;
  private final Results results;

  private Benchmark(Options options, List<String> arguments, Results results) {
    this.options = options;
    this.arguments = arguments;
    this.results = results;
  }

  /**
   * Exits with 1 if a part or one of RepeatGuard's checks failed. A missed target is no failure.
   */
  public static void main(String[] arguments) throws Exception {
    Options options;
    try {
      options = Options.parse(arguments);
    } catch (ParameterException e) {
      System.err.println(e.getMessage() + System.lineSeparator() + "See scripts/benchmark --help.");
      System.exit(2);
      return;
    }
    if (options.help) {
      CommandLine.usage(new Options(), System.out);
      return;
    }
    if (options.report) {
      Progress.say("Done: %s", Report.write(options.out));
      return;
    }
    boolean passed = true;
    for (int run = 1; run <= options.runs; run++) {
      Progress.say("==== Run %d of %d", run, options.runs);
      passed &= new Benchmark(options, List.of(arguments), Results.startIn(options.out)).run();
    }
    Progress.say("%s %s", passed ? "Done:" : "FAILED in part:", Report.write(options.out));
    System.exit(passed ? 0 : 1);
  }

  private boolean run() throws Exception {
    results.note(
        "`%s` at commit %s, on %s."
            .formatted(
                ("scripts/benchmark " + String.join(" ", arguments)).strip(),
                System.getProperty("benchmark.commit", "unknown"),
                Gauges.machine()));
    if (options.quick) {
      results.note(
          "**A quick run only shows that the benchmark works. Its figures mean nothing.**");
    }
    long start = System.nanoTime();
    boolean passed = true;
    for (Site site : options.sites()) {
      List<Part> shared = options.parts(site).stream().filter(Part::sharesJvm).toList();
      if (!shared.isEmpty()) {
        passed &= measure(site, shared);
      }
      for (Part part : options.parts(site)) {
        if (!part.sharesJvm()) {
          passed &= measure(site, List.of(part));
        }
      }
    }
    results.note("It took " + Units.time((double) (System.nanoTime() - start)) + ".");
    return passed;
  }

  private boolean measure(Site site, List<Part> parts) throws Exception {
    int status = fork(site, parts).waitFor();
    if (status != 0 && status != Worker.FAILED_IN_PART) {
      results.note("**The JVM of %s on %s ended with status %s.**".formatted(parts, site, status));
    }
    Report.write(options.out);
    return status == 0;
  }

  private Process fork(Site site, List<Part> parts) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        parts.contains(Part.FILTER)
            ? List.of(FilterCost.HEAP)
            : List.of("-Xms1g", "-XX:+AlwaysPreTouch"));
    command.addAll(
        List.of(Progress.jvmOption(), "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"));
    command.addAll(Compilers.JVM_OPTIONS);
    if (Runtime.version().feature() >= 24) {
      // Netty and Hazelcast would each print a warning.
      command.add("--sun-misc-unsafe-memory-access=allow");
      command.add("--enable-native-access=ALL-UNNAMED");
    }
    command.addAll(options.jvmOptions);
    command.addAll(List.of(Worker.class.getName(), site.name()));
    command.add(parts.stream().map(Part::name).collect(Collectors.joining(",")));
    command.add(results.file().toString());
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(Redirect.INHERIT)
            .redirectError(Redirect.INHERIT);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return builder.start();
  }
}
