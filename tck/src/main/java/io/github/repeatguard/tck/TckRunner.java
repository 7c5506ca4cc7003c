package io.github.repeatguard.tck;

import io.github.repeatguard.internal.text.Durations;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.StoreUrl;
import java.io.PrintStream;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Runs the TCK on the provider on the class path that accepts a URL, and prints a line for each
 * rule. It uses keys of its own and stops no server, so it is safe beside live data.
 *
 * <p>The exit status is 0 if no case failed, 1 if one did, and 2 if it could not start. With {@code
 * --strict}, a case that could have been checked from a URL, and was not, counts as failed. The
 * runner needs no JUnit.
 */
public final class TckRunner {
  private static final String STRICT = "--strict";
  private static final List<String> WITH_VALUE =
      List.of("--provider", "--rules", "--expiry-slack", "--purge-time");
  private static final String USAGE =
      """
      Usage: java -cp CLASSPATH io.github.repeatguard.tck.TckRunner URL [OPTION]...
        --provider NAME     the provider, if several accept the URL
        --rules 1.3,5,G     only these rules or groups
        --expiry-slack 1s   how long after its TTL an entry may be seen (250ms)
        --purge-time 5m     how long the store may take to remove a dead entry (1m)
        --strict            fail if a case that a URL allows could not be checked\
      """;

  private TckRunner() {}

  /** Takes a URL and the options that {@code --help} lists, and exits the JVM. */
  public static void main(String[] arguments) throws Exception {
    System.exit(run(List.of(arguments), System.out, System.err));
  }

  static int run(List<String> arguments, PrintStream out, PrintStream err) throws Exception {
    if (arguments.contains("--help") || arguments.contains("-h")) {
      out.println(USAGE);
      return 0;
    }
    try {
      Map<String, String> options = new HashMap<>();
      String url = parse(arguments, options);
      Set<Rule> rules = Rule.select(options.getOrDefault("--rules", ""));
      AtUrl subject = new AtUrl(url, options);
      out.println("Checking " + StoreUrl.redact(url) + ", which takes a minute or two");
      Report report = Session.run(subject, rules);
      out.println(report);
      boolean strict = options.containsKey(STRICT);
      out.println(conclusion(report, strict));
      return report.failures(strict) > 0 ? 1 : 0;
    } catch (IllegalArgumentException e) {
      err.println(e.getMessage() + System.lineSeparator() + USAGE);
    } catch (StoreException | IllegalStateException | Violation e) {
      err.println("The store cannot be used, so nothing was checked: " + e.getMessage());
    }
    return 2;
  }

  private static String conclusion(Report report, boolean strict) {
    long failed = report.failures(false);
    long unchecked = report.failures(true) - failed;
    if (failed > 0) {
      return "FAILED: " + failed + " of the cases broke a rule.";
    } else if (unchecked == 0) {
      return "PASSED: every case that a URL allows was checked.";
    }
    return strict
        ? "FAILED: " + unchecked + " of the cases could not be checked, and --strict is set."
        : "INCOMPLETE: no case failed, but %s could not be checked. With --strict that fails."
            .formatted(unchecked);
  }

  /** Returns the URL. No message quotes an argument, since any may be a URL with a password. */
  private static String parse(List<String> arguments, Map<String, String> options) {
    List<String> urls = new ArrayList<>();
    for (var rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      String[] option = argument.split("=", 2);
      if (!argument.startsWith("-")) {
        urls.add(argument);
      } else if (argument.equals(STRICT)) {
        options.put(STRICT, "");
      } else if (!WITH_VALUE.contains(option[0])) {
        throw new IllegalArgumentException(
            "The only options are %s, and %s with no value."
                .formatted(String.join(", ", WITH_VALUE), STRICT));
      } else if (option.length == 1 && !rest.hasNext()) {
        throw new IllegalArgumentException(option[0] + " needs a value.");
      } else {
        options.put(option[0], option.length == 2 ? option[1] : rest.next());
      }
    }
    if (urls.size() != 1) {
      throw new IllegalArgumentException("Give one store URL, not " + urls.size() + ".");
    }
    return urls.get(0);
  }

  private static final class AtUrl extends LockProviderTck {
    private final String url;
    private final String name;
    private final Duration expirySlack;
    private final Duration purgeTime;

    AtUrl(String url, Map<String, String> options) {
      this.url = url;
      this.name = options.getOrDefault("--provider", "");
      this.expirySlack = duration(options, "--expiry-slack", EXPIRY_SLACK);
      this.purgeTime = duration(options, "--purge-time", PURGE_TIME);
    }

    private static Duration duration(Map<String, String> options, String option, Duration usual) {
      String text = options.get(option);
      try {
        return text == null ? usual : Durations.positive("duration", Durations.parse(text));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("Cannot use " + option + ". " + e.getMessage(), e);
      }
    }

    @Override
    protected Duration expirySlack() {
      return expirySlack;
    }

    @Override
    protected Duration purgeTime() {
      return purgeTime;
    }

    @Override
    protected OptionalLong storedEntries(String keyPrefix) {
      throw needs("storedEntries()");
    }

    @Override
    protected Optional<BorrowedClient> borrowedClient() {
      throw needs("borrowedClient()");
    }

    @Override
    protected Optional<Connection> newConnection() {
      throw needs("newConnection()");
    }

    private static NotChecked needs(String hook) {
      return NotChecked.excused("it needs the hook " + hook + ", which a URL cannot give");
    }

    @Override
    protected LockProvider newProvider() {
      return Providers.open(url, name);
    }

    @Override
    protected Optional<String> url() {
      return Optional.of(url);
    }

    @Override
    protected Optional<String> providerName() {
      return Optional.of(name);
    }
  }
}
