package io.github.repeatguard.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads the parts that every store's URL has, and words the errors about it. A mistyped URL may
 * have its password anywhere, so a message shows only what is recognized as something else.
 */
public final class TypedUrl {
  private static final String HIDDEN = "***";
  private static final String ADDRESS =
      "(?:\\[([0-9A-Za-z:.%]++)]|([\\w.-]++))(?:\\s*+:\\s*+(\\d{1,5})(?![^\\s,/?;]))?";
  private static final Pattern ONE_ADDRESS = Pattern.compile("\\s*+" + ADDRESS);
  private static final Pattern PLACE =
      Pattern.compile("\\s*+" + ADDRESS + "(?:\\s*+,\\s*+" + ADDRESS + ")*+[\\w./~%-]*+");
  private static final Pattern FILE = Pattern.compile("(?:[A-Za-z]:)?[\\w./\\\\~%$-]*+");
  private static final Pattern START =
      Pattern.compile(
          "(?i)(?:jdbc[a-z-]*:)?[a-z][a-z0-9+.-]*:(?:[a-z-]+:)?//"
              + "|(?<file>jdbc:h2:(?:mem:|file:)?)|(?<driver>jdbc:[a-z0-9]+:)");

  private final String shown;

  /** Takes the whole URL, of which errors show the scheme and the first address. */
  public TypedUrl(String url) {
    shown = show(url, ONE_ADDRESS);
  }

  /** Returns the scheme, the addresses and the path, and {@code ***} for whatever is unclear. */
  public static String redact(String url) {
    return show(url, PLACE);
  }

  /** Reads {@code host[:port],...} into unresolved addresses. An IPv6 host loses its brackets. */
  public List<InetSocketAddress> hosts(String list, int defaultPort) {
    return Stream.of(list.split(",", -1)).map(host -> host(host.strip(), defaultPort)).toList();
  }

  /** Returns a path without the slashes at its ends, and with its escapes left in. */
  public String path(String text) {
    String path = text.strip().replaceAll("^/++|(?<!/)/++$", "").strip();
    if (path.chars().anyMatch(Character::isWhitespace)) {
      // Taken for a name, the words would be sent to the store and quoted in its errors.
      throw invalid(
          "its path may have no spaces. A login stands before the host, as user:password@host,"
              + " and a space in a name is written %20");
    }
    return path;
  }

  /** Decodes escapes such as {@code %40}. A plus sign stays one. */
  public String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      // The cause would quote the text, which may be a password.
      throw invalid("a % must start an escape such as %40; write a plain one as %25");
    }
  }

  /** Returns an exception to throw. The reason must quote nothing of the URL. */
  public IllegalArgumentException invalid(String reason) {
    return new IllegalArgumentException("Cannot use the store URL " + shown + ": " + reason);
  }

  /** Returns as much of the URL as an error may show. */
  @Override
  public String toString() {
    return shown;
  }

  private InetSocketAddress host(String text, int defaultPort) {
    Matcher host = ONE_ADDRESS.matcher(text);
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

  private static String show(String url, Pattern place) {
    String text = url.strip().replaceAll("\\p{Cntrl}", " ");
    Matcher start = START.matcher(text);
    if (!start.lookingAt()) {
      // It may be a pasted command line, or the password itself.
      return text.isEmpty() ? "" : HIDDEN;
    }
    String rest = text.substring(start.end());
    String login = rest.substring(0, rest.lastIndexOf('@') + 1);
    if (start.group("driver") != null || login.chars().anyMatch(c -> "?;(= ".indexOf(c) >= 0)) {
      // The @ may be inside a password that follows the address, so no part is safe to show.
      return start.group() + HIDDEN;
    }
    rest = rest.substring(login.length());
    Matcher known = (start.group("file") != null ? FILE : place).matcher(rest);
    int end = known.lookingAt() ? known.end() : 0;
    boolean onlyOptionsFollow = end == rest.length() || "?;(".indexOf(rest.charAt(end)) >= 0;
    return start.group()
        + (login.isEmpty() ? "" : HIDDEN + "@")
        + rest.substring(0, end)
        + (onlyOptionsFollow ? "" : HIDDEN);
  }
}
