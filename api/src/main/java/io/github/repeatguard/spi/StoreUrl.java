package io.github.repeatguard.spi;

import io.github.repeatguard.internal.text.TypedUrl;
import java.net.InetSocketAddress;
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
 * starts an escape. An {@code @} in the path or an option is written {@code %40}, and a space in
 * the path {@code %20}.
 */
public final class StoreUrl {
  private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):");

  private final TypedUrl typed;
  private final String shown;
  private final String scheme;
  private final @Nullable String user;
  private final @Nullable String password;
  private final List<InetSocketAddress> hosts;
  private final String path;
  private final Map<String, String> options = new LinkedHashMap<>();

  private StoreUrl(String url, int defaultPort, Set<String> known) {
    typed = new TypedUrl(url);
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
    user = login[0].isEmpty() ? null : typed.decode(login[0]);
    password = login.length == 1 || login[1].isEmpty() ? null : typed.decode(login[1]);
    String[] query = rest.substring(at + 1).split("\\?", 2);
    String[] place = query[0].split("/", 2);
    hosts = typed.hosts(place[0], defaultPort);
    path = place.length == 1 ? "" : typed.decode(typed.path(place[1]));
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
   * a password: the login, the options, and whatever is not recognized as part of a URL.
   */
  public static String redact(String url) {
    return TypedUrl.redact(url);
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
    return hosts;
  }

  /** Returns each address as {@code host:port} or {@code [IPv6]:port}, as most clients take it. */
  public List<String> addresses() {
    return hosts.stream()
        .map(at -> at.getHostString().replaceFirst(".*:.*", "[$0]") + ":" + at.getPort())
        .toList();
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

  /** Returns an exception to throw, with this URL's scheme and first address, and the reason. */
  public IllegalArgumentException invalid(String reason) {
    return typed.invalid(reason);
  }

  /** Returns the URL without its login and options. */
  @Override
  public String toString() {
    return shown;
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
    if (pair.length == 1 || options.put(name, typed.decode(pair[1].strip())) != null) {
      throw invalid("the option " + name + " must stand once, as " + name + "=value");
    }
  }
}
