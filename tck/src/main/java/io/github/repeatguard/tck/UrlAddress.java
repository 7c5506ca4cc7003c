package io.github.repeatguard.tck;

import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A URL, cut around the one address in it. */
record UrlAddress(String before, InetSocketAddress address, String after) {
  /** A login ends at the last {@code @}, except in JDBC, where it stands among the options. */
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(jdbc:([a-z0-9]+)[a-z:]*://|([a-z][a-z0-9+.-]*)://(?:.*@)?+)"
              + "(?:\\[([0-9a-f:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?((?:[/?;].*)?)");

  private static final Map<String, Integer> USUAL_PORTS =
      Map.of(
          "redis", 6379,
          "rediss", 6379,
          "zookeeper", 2181,
          "hazelcast", 5701,
          "postgresql", 5432,
          "mysql", 3306,
          "mariadb", 3306,
          "h2", 9092);

  /** Returns nothing for a URL with no address, with several, or with no known port. */
  static Optional<UrlAddress> in(String url) {
    Matcher parts = URL.matcher(url.strip());
    if (!parts.matches()) {
      return Optional.empty();
    }
    String store = parts.group(2) != null ? parts.group(2) : parts.group(3);
    String host = parts.group(4) != null ? parts.group(4) : parts.group(5);
    return Optional.ofNullable(parts.group(6))
        .map(Integer::valueOf)
        .or(() -> Optional.ofNullable(USUAL_PORTS.get(store.toLowerCase(Locale.ROOT))))
        .filter(port -> port <= 65_535)
        .map(port -> InetSocketAddress.createUnresolved(host, port))
        .map(address -> new UrlAddress(parts.group(1), address, parts.group(7)));
  }

  String urlVia(InetSocketAddress proxy) {
    String host = proxy.getAddress().getHostAddress();
    return before + (host.contains(":") ? "[" + host + "]" : host) + ":" + proxy.getPort() + after;
  }

  /** Leaves out the parts that can hold a password. */
  @Override
  public String toString() {
    return address.toString();
  }
}
