package io.github.repeatguard.tck;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.StoreUrl;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Runs the TCK on the provider on the class path that accepts a URL, and prints a line for each
 * rule. It uses keys of its own and stops no server, so it is safe beside live data.
 *
 * <p>The exit status is 0 if no rule failed, 1 if one did, and 2 if it could not start.
 */
public final class TckRunner {
  private static final String USAGE =
      "Usage: java -cp CLASSPATH "
          + TckRunner.class.getName()
          + " URL [--provider NAME] [--rules 1.3,5,G]";

  private TckRunner() {}

  /** Takes {@code URL [--provider NAME] [--rules LIST]}, and exits the JVM. */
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
      out.println("Checking " + StoreUrl.redact(url) + ", which takes about a minute");
      Report report = Session.run(new AtUrl(url, options.getOrDefault("--provider", "")), rules);
      out.println(report);
      return report.verdicts().stream().anyMatch(verdict -> verdict.fails(false)) ? 1 : 0;
    } catch (IllegalArgumentException e) {
      err.println(e.getMessage() + System.lineSeparator() + USAGE);
    } catch (StoreException | IllegalStateException e) {
      err.println("The store cannot be used, so nothing was checked: " + e.getMessage());
    }
    return 2;
  }

  /** Returns the URL. No message quotes an argument, since any may be a URL with a password. */
  private static String parse(List<String> arguments, Map<String, String> options) {
    List<String> urls = new ArrayList<>();
    for (var rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      String[] option = argument.split("=", 2);
      if (!argument.startsWith("-")) {
        urls.add(argument);
      } else if (!Set.of("--provider", "--rules").contains(option[0])) {
        throw new IllegalArgumentException("The only options are --provider and --rules.");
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

    AtUrl(String url, String name) {
      this.url = url;
      this.name = name;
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
