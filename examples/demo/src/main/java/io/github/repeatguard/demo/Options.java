package io.github.repeatguard.demo;

import io.github.repeatguard.spi.StoreUrl;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The command line. With no URL the demo starts a store, and "" lets the URL pick the provider. */
record Options(@Nullable String url, String provider) {
  static final String USAGE =
      """
      Usage: scripts/demo [URL] [--provider NAME]
             scripts/demo web [PORT]

        URL              a store of yours, such as redis://127.0.0.1:6379; by default an embedded H2
        --provider NAME  redis (the default) or redisson, which both take a Redis URL
        web              serves a checkout page to try in a browser
      """;

  static Options parse(List<String> arguments) {
    String url = null;
    String provider = "";
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next().strip();
      String[] option = argument.split("=", 2);
      if (option[0].equals("--provider")) {
        provider = option.length == 2 ? option[1] : rest.hasNext() ? rest.next() : "";
        if (provider.isBlank()) {
          throw new IllegalArgumentException("--provider needs a name.");
        }
      } else if (argument.startsWith("-")) {
        throw new IllegalArgumentException("There is no option " + option[0] + ".");
      } else if (url != null || argument.isEmpty()) {
        throw new IllegalArgumentException("Give one URL, or none. Quote a URL that has ; or &.");
      } else {
        url = argument;
      }
    }
    boolean bothMatch = url != null && StoreUrl.schemeOf(url).startsWith("redis");
    return new Options(url, provider.isEmpty() && bothMatch ? "redis" : provider);
  }
}
