package io.github.repeatguard.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.spi.StoreUrl;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A JDBC URL as people type it, split into an address and options. Drivers log the URL that they
 * are given, so they get the address alone, and the login and the options as properties.
 */
final class JdbcUrl {
  private static final Pattern START =
      Pattern.compile("(?is)jdbc:\\s*(h2|postgresql|mariadb|mysql)\\s*:(.*)");
  private static final Pattern H2_MODE = Pattern.compile("(?i)(mem|file|tcp|ssl):");
  private static final Pattern EMBEDDED = Pattern.compile("jdbc:h2:(?!tcp:|ssl:)");
  private static final Pattern SERVER = Pattern.compile("(?s)([A-Za-z:-]*//)(?:(.*)@)?([^/]*)(.*)");
  private static final Pattern HOST =
      Pattern.compile("(?:\\[[\\w:.%]+]|[\\w.-]+)(?::(?<port>\\d{1,5}))?");
  private static final String MISPLACED_OPTIONS =
      "after the database's name, options follow a ? and are joined by &";

  private final String shown;
  private final Vendor vendor;
  private final String address;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private TableName table = TableName.DEFAULT;

  private JdbcUrl(String url) {
    shown = StoreUrl.redact(url);
    Matcher start = START.matcher(url);
    if (!start.matches()) {
      throw invalid("it must start with jdbc:h2:, jdbc:postgresql:, jdbc:mysql: or jdbc:mariadb:");
    }
    vendor = Vendor.valueOf(start.group(1).toUpperCase(Locale.ROOT));
    String[] parts = start.group(2).split(vendor == Vendor.H2 ? ";" : "\\?", 2);
    String place = parts[0].strip();
    address =
        "jdbc:%s:%s"
            .formatted(
                vendor.name().toLowerCase(Locale.ROOT),
                vendor == Vendor.H2 ? h2Place(place) : serverPlace(place));
    if (parts.length == 2) {
      for (String option : parts[1].split(vendor == Vendor.H2 ? "(?<!\\\\);" : "&", -1)) {
        addOption(option);
      }
    }
  }

  static JdbcUrl parse(String url) {
    return new JdbcUrl(url.strip());
  }

  Vendor vendor() {
    return vendor;
  }

  /** Returns the URL for the driver, which has no login and no options. */
  String address() {
    return address;
  }

  TableName table() {
    return table;
  }

  static boolean isEmbedded(String address) {
    return EMBEDDED.matcher(address).lookingAt();
  }

  void set(String option, String value) {
    options.put(option, value);
  }

  Properties options() {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(options);
    vendor.addDefaults(all);
    Properties properties = new Properties();
    properties.putAll(all);
    return properties;
  }

  IllegalArgumentException invalid(String reason) {
    return new IllegalArgumentException("Cannot use the store URL " + shown + ": " + reason);
  }

  @Override
  public String toString() {
    // Without the options, an @ in one of them cannot make the address look like a login.
    return StoreUrl.redact(address);
  }

  private String h2Place(String typed) {
    Matcher mode = H2_MODE.matcher(typed);
    String place =
        mode.lookingAt()
            ? mode.group().toLowerCase(Locale.ROOT) + typed.substring(mode.end())
            : typed;
    if (place.matches("(.*/)?mem:|\\.?")) {
      throw invalid(
          "without a name, each connection gets a database of its own. Write jdbc:h2:mem:name");
    }
    if (place.contains("?")) {
      throw invalid("H2's options follow a semicolon, as in ;USER=sa");
    }
    return place.replaceAll("/+$", "");
  }

  private String serverPlace(String place) {
    if (vendor == Vendor.POSTGRESQL && place.matches("[\\w-]+")) {
      return place;
    }
    Matcher server = SERVER.matcher(place);
    if (!server.matches()) {
      throw invalid("it must go on with //host:port/database");
    }
    if (server.group(2) != null) {
      String[] login = server.group(2).split(":", 2);
      if (login[0].contains("/") || server.group(2).matches("(?is).*[;&]\\s*password\\s*=.*")) {
        throw invalid(MISPLACED_OPTIONS);
      }
      set("user", decode(login[0].strip().replace("+", "%2B")));
      if (login.length == 2) {
        set("password", decode(login[1].replace("+", "%2B")));
      }
    }
    String hosts = server.group(3).replaceAll("\\s", "");
    // MySQL's and MariaDB's address=(host=...) form is left to their drivers.
    if (!hosts.contains("(") && !hosts.isEmpty()) {
      for (String host : hosts.split(",", -1)) {
        checkHost(host);
      }
    }
    String database = server.group(4).replaceAll("^/|[/\\s]+$", "").strip();
    if (database.matches("(?s).*[/;&=].*")) {
      throw invalid(MISPLACED_OPTIONS);
    }
    return server.group(1).toLowerCase(Locale.ROOT) + hosts + "/" + database;
  }

  private void checkHost(String text) {
    Matcher host = HOST.matcher(text);
    if (!host.matches()) {
      // The text may be the start of a login whose password has a ? in it.
      throw invalid("each address must be host, host:port or [IPv6]:port. Escape a password's ?");
    }
    int port = host.group("port") == null ? 1 : Integer.parseInt(host.group("port"));
    if (port < 1 || port > 65_535) {
      throw invalid("a port must be from 1 to 65535");
    }
  }

  private void addOption(String option) {
    if (option.isBlank()) {
      return;
    }
    String[] pair = option.split("=", 2);
    String name = pair[0].strip();
    String lowerName = name.toLowerCase(Locale.ROOT);
    if (pair.length == 1 && !lowerName.equals("ssl")) {
      // The name is not shown, since it may be the tail of a password.
      throw invalid("each option must be name=value. Is there a separator in the password?");
    }
    String value = pair.length == 1 ? "true" : unescape(pair[1].strip());
    if (lowerName.equals("repeatguardtable")) {
      table = table.named(value);
    } else if (lowerName.equals("repeatguardschema")) {
      table = table.in(value);
    } else if (lowerName.startsWith("repeatguard")) {
      throw invalid("the provider's own options are repeatguardTable and repeatguardSchema");
    } else {
      set(List.of("user", "password", "ssl").contains(lowerName) ? lowerName : name, value);
    }
  }

  /** Reads a value as the driver itself would, so that the application's URL works unchanged. */
  private String unescape(String value) {
    return switch (vendor) {
      case H2 -> value.replaceAll("\\\\(.)", "$1");
      case MARIADB -> value;
      case POSTGRESQL, MYSQL -> decode(value);
    };
  }

  private String decode(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException e) {
      // The cause would quote the text, which may be a password.
      throw invalid("a % must start an escape such as %40; write a plain one as %25");
    }
  }
}
