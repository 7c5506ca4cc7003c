package io.github.repeatguard.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The command line. */
@Command(
    name = "scripts/benchmark",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = "Measures RepeatGuard against its peers, and writes a report.")
final class Options {
  @Parameters(
      paramLabel = "STORE",
      description = "${COMPLETION-CANDIDATES}. Default: all but mysql.")
  private List<Site> sites = new ArrayList<>();

  @Option(names = "--quick", description = "Short, small runs that show that everything works.")
  boolean quick;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Runs, each with new JVMs and servers. Default: 1.")
  int runs = 1;

  @Option(
      names = "--part",
      split = ",",
      paramLabel = "PART",
      description = "${COMPLETION-CANDIDATES}. Default: the first four.")
  private List<Part> parts = new ArrayList<>();

  @Option(
      names = "--load",
      split = ",",
      paramLabel = "LOAD",
      description = "${COMPLETION-CANDIDATES}. Default: all.")
  private List<Load> loads = new ArrayList<>();

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "NAME",
      description = "Only the contenders, features or keys whose name contains one of these.")
  private List<String> only = new ArrayList<>();

  @Option(names = "--rounds", paramLabel = "N", description = "Rounds. Default: 5.")
  private @Nullable Integer rounds;

  @Option(names = "--seconds", paramLabel = "S", description = "Length of a round. Default: 0.3.")
  private @Nullable Double seconds;

  @Option(
      names = "--warm-up",
      paramLabel = "S",
      description = "The longest warm-up, for each contender. Default: 8.")
  private @Nullable Double warmUp;

  @Option(
      names = "--duration",
      paramLabel = "S",
      description = "Length of the parts steady (300), hold (60) and rows (30 at each size).")
  private @Nullable Double duration;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "The larger table of the rows part. Default: ten million.")
  private @Nullable Long rows;

  @Option(
      names = "--heap-calls",
      paramLabel = "N",
      description = "Calls of the heap part. Default: ten million in memory, a million on Redis.")
  @Nullable Long heapCalls;

  @Option(
      names = {"-J", "--jvm"},
      paramLabel = "OPTION",
      description = "An option for the measured JVMs, such as -J-XX:StartFlightRecording.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(names = "--verbose", description = "Shows each round, and the server's processor time.")
  boolean verbose;

  @Option(
      names = "--out",
      paramLabel = "FOLDER",
      description =
          "Gets each run's file, and a report on all its runs. Default: a new one in target.")
  Path out =
      Path.of(
          System.getProperty("benchmark.target", "target"),
          LocalDateTime.now(ZoneId.systemDefault())
              .format(DateTimeFormatter.ofPattern("'results-'yyyyMMdd-HHmmss", Locale.ROOT)));

  @Option(names = "--report", description = "Measures nothing, and reports on the runs in --out.")
  boolean report;

  @Option(names = "--help", usageHelp = true, description = "Shows this.")
  boolean help;

  /** Parses a command line, or throws a {@link ParameterException} that says what is wrong. */
  static Options parse(String... arguments) {
    Options options = new Options();
    CommandLine line =
        new CommandLine(options)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setOverwrittenOptionsAllowed(true);
    line.parseArgs(arguments);
    if (Stream.of(
            options.runs,
            options.rounds,
            options.seconds,
            options.warmUp,
            options.duration,
            options.rows,
            options.heapCalls)
        .anyMatch(value -> value != null && !(value.doubleValue() > 0))) {
      throw new ParameterException(line, "Runs, rounds, seconds, rows and calls must be above 0.");
    }
    if (options.sites().stream().allMatch(site -> options.parts(site).isEmpty())) {
      throw new ParameterException(
          line, "No such part or load runs on these stores. Name a part, or leave the store out.");
    }
    if (options.report && !Files.isDirectory(options.out)) {
      throw new ParameterException(line, "--report needs --out with a folder of runs.");
    }
    return options;
  }

  List<Site> sites() {
    return orAll(sites, Site.values()).stream()
        .filter(site -> site != Site.MYSQL || sites.contains(site))
        .toList();
  }

  /** A load with no part asks for the race alone. */
  List<Part> parts(Site site) {
    boolean raceAlone = !loads.isEmpty();
    return Stream.of(Part.values())
        .filter(
            part ->
                parts.contains(part)
                    || (parts.isEmpty() && (raceAlone ? part == Part.RACE : part.isUsual())))
        .filter(part -> part.runsOn(site) && (part != Part.RACE || !loads(site).isEmpty()))
        .toList();
  }

  /** Whether a part was asked for by name, and so has time for what no target needs. */
  boolean names(Part part) {
    return parts.contains(part);
  }

  List<Load> loads() {
    return orAll(loads, Load.values());
  }

  /** Returns the loads of a store's race. */
  List<Load> loads(Site site) {
    return loads().stream().filter(load -> Target.of(site.provider, load).isPresent()).toList();
  }

  /** A name that ends in {@code $} must end there, which tells Redis from Redisson. */
  boolean wants(String name) {
    String whole = name.toLowerCase(Locale.ROOT) + "$";
    return only.isEmpty()
        || only.stream().anyMatch(part -> whole.contains(part.strip().toLowerCase(Locale.ROOT)));
  }

  int rounds() {
    return rounds != null ? rounds : quick ? 1 : 5;
  }

  Duration round() {
    return ofSeconds(seconds != null ? seconds : quick ? 0.1 : 0.3);
  }

  Duration warmUp() {
    return ofSeconds(warmUp != null ? warmUp : quick ? 0.1 : 8);
  }

  /** Returns the length of a long part. */
  Duration duration(Duration usual) {
    return duration != null ? ofSeconds(duration) : quick ? usual.dividedBy(15) : usual;
  }

  long rows() {
    return rows != null ? rows : quick ? 100_000 : 10_000_000;
  }

  private static Duration ofSeconds(double seconds) {
    return Duration.ofNanos((long) (seconds * 1e9));
  }

  private static <E> List<E> orAll(List<E> chosen, E[] all) {
    return Stream.of(all).filter(each -> chosen.isEmpty() || chosen.contains(each)).toList();
  }
}
