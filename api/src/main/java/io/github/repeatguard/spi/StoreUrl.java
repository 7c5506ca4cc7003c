package io.github.repeatguard.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A URL of the form {@code scheme://[user:password@]host[:port],.../path?option=value&...}, as
 * people type it: with stray spaces, in any case, with or without a port or a trailing slash.
 *
 * <p>The password ends at the last {@code @}, so it may hold any character, except that {@code %}
 * starts an escape. An {@code @} in the path or an option is written {@code %40}.
 */
public final class StoreUrl {
  private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):");
  private static final Pattern HOST =
      Pattern.compile("(?:\\[([0-9A-Za-z:.%]+)]|([\\w.-]+))(?:\\s*:\\s*(\\d{1,5}))?");

  private final String shown;
  private final String scheme;
  private final @Nullable String user;
  private final @Nullable String password;
  private final List<InetSocketAddress> hosts = new ArrayList<>();
  private final String path;
  private final Map<String, String> options = new LinkedHashMap<>();

  private StoreUrl(String url, int defaultPort, Set<String> known) {
    shown = redact(url);
    scheme = schemeOf(url);
    if (scheme.isEmpty() || !url.startsWith("://", scheme.length())) {
      throw invalid("it must start with a scheme and ://");
    }
    String rest = url.substring(scheme.length() + 3);
    int at = rest.lastIndexOf('@');
    String[] login = rest.substring(0, Math.max(at, 0)).split(":", 2);
    if (login.length == 1 && !login[0].isEmpty()) {
      throw invalid("what stands before @ must be user:password, or :password alone");
    }
    user = login[0].isEmpty() ? null : decode(login[0]);
    password = login.length == 1 || login[1].isEmpty() ? null : decode(login[1]);
    String[] query = rest.substring(at + 1).split("\\?", 2);
    String[] place = query[0].split("/", 2);
    for (String host : place[0].split(",", -1)) {
      hosts.add(host(host.strip(), defaultPort));
    }
    path = place.length == 1 ? "" : decode(place[1].strip().replaceAll("^/+|/+$", ""));
    if (query.length == 2) {
      for (String option : query[1].split("&", -1)) {
        addOption(option, known);
      }
    }
  }

  /**
   * Parses a URL.
   *
   * @param options the names, in lower case, of the options that the provider knows
   * @throws IllegalArgumentException with the reason and no password
   */
  public static StoreUrl parse(String url, int defaultPort, Set<String> options) {
    return new StoreUrl(url.strip(), defaultPort, options);
  }

  /** Returns the scheme of any text in lower case, or "" if it has none. */
  public static String schemeOf(String url) {
    Matcher scheme = SCHEME.matcher(url.strip());
    return scheme.lookingAt() ? scheme.group(1).toLowerCase(Locale.ROOT) : "";
  }

  /**
   * Returns any URL, a malformed or a JDBC one too, on one line and without the parts that can hold
   * a password: the login and the options.
   */
  public static String redact(String url) {
    String text = url.strip().replaceAll("\\p{Cntrl}", " ");
    Matcher start = Pattern.compile("(?i)(jdbc:)?[a-z][a-z0-9+.-]*:([a-z]+:)?//").matcher(text);
    int from = start.lookingAt() ? start.end() : 0;
    int at = text.lastIndexOf('@');
    Matcher options = Pattern.compile("[?;(=]").matcher(text);
    int to = options.find(from) ? options.start() : text.length();
    if (at >= to) {
      // Either the login holds a ? or an option holds an @, so no part is safe to show.
      return text.substring(0, from) + "***";
    }
    // With its @ forgotten, a login looks like a host whose port is no number.
    return at < from
        ? text.substring(0, to).replaceFirst("(//[^/\\[]*?:)(?!\\s*\\d+\\s*(?:[,/]|$)).*", "$1***")
        : text.substring(0, from) + "***" + text.substring(at, to);
  }

  /** Returns the scheme in lower case. */
  public String scheme() {
    return scheme;
  }

  /** Returns the decoded user name. */
  public Optional<String> user() {
    return Optional.ofNullable(user);
  }

  /** Returns the decoded password. */
  public Optional<String> password() {
    return Optional.ofNullable(password);
  }

  /** Returns one or more unresolved addresses. An IPv6 host comes without its brackets. */
  public List<InetSocketAddress> hosts() {
    return List.copyOf(hosts);
  }

  /** Returns the decoded path without the slashes at its ends, or "". */
  public String path() {
    return path;
  }

  /** Returns an option's decoded value. */
  public Optional<String> option(String name) {
    return Optional.ofNullable(options.get(name));
  }

  /** Returns an option that is {@code true} or {@code false}, and false if it is absent. */
  public boolean flag(String name) {
    String value = options.getOrDefault(name, "false");
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw invalid("the option " + name + " must be true or false");
    }
    return Boolean.parseBoolean(value);
  }

  /** Returns an exception to throw, which names this URL and the reason. */
  public IllegalArgumentException invalid(String reason) {
    return new IllegalArgumentException("Cannot use the store URL " + shown + ": " + reason);
  }

  /** Returns the URL without its login and options. */
  @Override
  public String toString() {
    return shown;
  }

  private InetSocketAddress host(String text, int defaultPort) {
    Matcher host = HOST.matcher(text);
    if (!host.matches()) {
      throw invalid("each address must be host, host:port or [IPv6]:port");
    }
    int port = host.group(3) == null ? defaultPort : Integer.parseInt(host.group(3));
    if (port < 1 || port > 65_535) {
      throw invalid("a port must be from 1 to 65535");
    }
    return InetSocketAddress.createUnresolved(
        host.group(1) != null ? host.group(1) : host.group(2), port);
  }

  private void addOption(String option, Set<String> known) {
    if (option.isBlank()) {
      return;
    }
    String[] pair = option.split("=", 2);
    String name = pair[0].strip().toLowerCase(Locale.ROOT);
    if (!known.contains(name)) {
      // An unknown name may be the tail of a password, so it is not shown.
      throw invalid("it has an unknown option; the known ones are " + new TreeSet<>(known));
    }
    if (pair.length == 1 || options.put(name, decode(pair[1].strip())) != null) {
      throw invalid("the option " + name + " must stand once, as " + name + "=value");
    }
  }

  private String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      // The cause would quote the text, which may be a password.
      throw invalid("a % must start an escape such as %40; write a plain one as %25");
    }
  }
}
