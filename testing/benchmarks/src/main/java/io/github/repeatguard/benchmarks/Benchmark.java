package io.github.repeatguard.benchmarks;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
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
  private Benchmark() {}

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
    Files.createDirectories(options.out);
    Results results = new Results(options.out);
    String command = ("scripts/benchmark " + String.join(" ", arguments)).strip();
    results.note("`" + command + "` on " + Gauges.machine() + ".");
    if (options.quick) {
      results.note("A quick run only shows that the benchmark works. Its figures mean nothing.");
    }
    boolean passed = true;
    for (Site site : options.sites()) {
      List<Part> parts = new ArrayList<>(options.parts(site));
      boolean filter = parts.remove(Part.FILTER);
      if (!parts.isEmpty()) {
        passed &= fork(site, parts, List.of("-Xms1g", "-XX:+AlwaysPreTouch"), options, arguments);
      }
      if (filter) {
        passed &= fork(site, List.of(Part.FILTER), List.of(FilterCost.HEAP), options, arguments);
      }
    }
    Progress.say("%s %s", passed ? "Done:" : "FAILED in part:", results.report());
    System.exit(passed ? 0 : 1);
  }

  private static boolean fork(
      Site site, List<Part> parts, List<String> heap, Options options, String[] arguments)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(heap);
    command.addAll(
        List.of(Progress.jvmOption(), "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"));
    if (Runtime.version().feature() >= 24) {
      // Netty and Hazelcast would each print a warning.
      command.add("--sun-misc-unsafe-memory-access=allow");
      command.add("--enable-native-access=ALL-UNNAMED");
    }
    command.addAll(options.jvmOptions);
    command.addAll(List.of(Worker.class.getName(), site.name()));
    command.add(parts.stream().map(Part::name).collect(Collectors.joining(",")));
    command.addAll(List.of(arguments));
    command.add("--out=" + options.out);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(Redirect.INHERIT)
            .redirectError(Redirect.INHERIT);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return builder.start().waitFor() == 0;
  }
}
