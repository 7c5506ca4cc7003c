package io.github.repeatguard.benchmarks;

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
    description = "Measures RepeatGuard against its peers, and writes tables and charts.")
final class Options {
  private static final String ALL = "${COMPLETION-CANDIDATES}. Default: all.";

  @Parameters(
      paramLabel = "STORE",
      description = "${COMPLETION-CANDIDATES}. Default: all but mysql.")
  private List<Site> sites = new ArrayList<>();

  @Option(names = "--quick", description = "Short, small runs that show that everything works.")
  boolean quick;

  @Option(names = "--part", split = ",", paramLabel = "PART", description = ALL)
  private List<Part> parts = new ArrayList<>();

  @Option(names = "--load", split = ",", paramLabel = "LOAD", description = ALL)
  private List<Load> loads = new ArrayList<>();

  @Option(names = "--variant", split = ",", paramLabel = "VARIANT", description = ALL)
  private List<Variant> variants = new ArrayList<>();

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
      description = "The longest warm-up of a contender. Default: 6.")
  private @Nullable Double warmUp;

  @Option(
      names = "--hold-seconds",
      paramLabel = "S",
      description = "How long keys are held. Default: 60.")
  @Nullable Integer holdSeconds;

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
      description = "Results replace the same rows there. Default: a new folder in target.")
  Path out =
      Path.of(
          System.getProperty("benchmark.target", "target"),
          LocalDateTime.now(ZoneId.systemDefault())
              .format(DateTimeFormatter.ofPattern("'results-'yyyyMMdd-HHmmss", Locale.ROOT)));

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
            options.rounds, options.seconds, options.warmUp, options.holdSeconds, options.heapCalls)
        .anyMatch(value -> value != null && !(value.doubleValue() > 0))) {
      throw new ParameterException(line, "Rounds, seconds and calls must be above 0.");
    }
    if (options.sites().stream().allMatch(site -> options.parts(site).isEmpty())) {
      throw new ParameterException(
          line, "No such part or variant runs on these stores. Leave the store out.");
    }
    return options;
  }

  List<Site> sites() {
    return orAll(sites, Site.values()).stream()
        .filter(site -> site != Site.MYSQL || sites.contains(site))
        .toList();
  }

  /** A load or a variant with no part asks for the race alone. */
  List<Part> parts(Site site) {
    boolean raceAlone = parts.isEmpty() && !(loads.isEmpty() && variants.isEmpty());
    return orAll(raceAlone ? List.of(Part.RACE) : parts, Part.values()).stream()
        .filter(part -> part.runsOn(site) && (part != Part.RACE || !variants(site).isEmpty()))
        .toList();
  }

  List<Load> loads() {
    return orAll(loads, Load.values());
  }

  List<Variant> variants(Site site) {
    return orAll(variants, Variant.values()).stream()
        .filter(variant -> variant == Variant.WINDOW || site.isMeasuredInDepth())
        .toList();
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
    return duration(seconds != null ? seconds : quick ? 0.1 : 0.3);
  }

  Duration warmUp() {
    return duration(warmUp != null ? warmUp : quick ? 0.3 : 6);
  }

  private static Duration duration(double seconds) {
    return Duration.ofNanos((long) (seconds * 1e9));
  }

  private static <E> List<E> orAll(List<E> chosen, E[] all) {
    return Stream.of(all).filter(each -> chosen.isEmpty() || chosen.contains(each)).toList();
  }
}
