package io.github.repeatguard.jdbc;

import io.github.repeatguard.internal.text.TypedUrl;
import io.github.repeatguard.spi.StoreUrl;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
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
      Pattern.compile("(?is)jdbc:\\s*(h2|postgresql|mariadb|mysql(?:\\+srv)?)\\s*:(.*)");
  private static final Pattern SERVER = Pattern.compile("(?s)([A-Za-z:-]*//)(?:(.*)@)?([^/]*)(.*)");
  private static final String MISPLACED_OPTIONS =
      "after the database's name, options follow a ? and are joined by &";

  private final TypedUrl typed;
  private final UrlRules rules;
  private final String address;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private TableOptions table = TableOptions.DEFAULT;

  private JdbcUrl(String url) {
    typed = new TypedUrl(url);
    Matcher start = START.matcher(url);
    if (!start.matches()) {
      throw invalid("it must start with jdbc:h2:, jdbc:postgresql:, jdbc:mysql: or jdbc:mariadb:");
    }
    // With that option, MariaDB's driver takes MySQL's scheme.
    String scheme =
        start
            .group(1)
            .toLowerCase(Locale.ROOT)
            .replaceFirst("^mysql$", url.contains("permitMysqlScheme") ? "mariadb" : "mysql");
    rules =
        switch (scheme) {
          case "h2" -> H2Dialect.URL;
          case "postgresql" -> PostgresDialect.URL;
          case "mariadb" -> MariaDbDialect.URL;
          default -> MySqlDialect.URL;
        };
    boolean h2 = scheme.equals("h2");
    String[] parts = start.group(2).split(h2 ? ";" : "\\?", 2);
    String place = parts[0].strip();
    if (h2) {
      place = H2Dialect.place(typed, place);
    } else if (!(scheme.equals("postgresql") && place.matches("[\\w-]+"))) {
      place = serverPlace(place);
    }
    address = "jdbc:" + scheme + ":" + place;
    if (parts.length == 2) {
      for (String option : parts[1].split(h2 ? "(?<!\\\\);" : "&", -1)) {
        addOption(option);
      }
    }
  }

  static JdbcUrl parse(String url) {
    return new JdbcUrl(url.strip());
  }

  UrlRules rules() {
    return rules;
  }

  /** Returns the URL for the driver, which has no login and no options. */
  String address() {
    return address;
  }

  TableOptions table() {
    return table;
  }

  Optional<String> option(String name) {
    return Optional.ofNullable(options.get(name));
  }

  void set(String option, String value) {
    options.put(option, value);
  }

  Properties options() {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(options);
    rules.addDefaults().accept(all);
    Properties properties = new Properties();
    properties.putAll(all);
    return properties;
  }

  IllegalArgumentException invalid(String reason) {
    return typed.invalid(reason);
  }

  @Override
  public String toString() {
    // Without the options, an @ in one of them cannot make the address look like a login.
    return StoreUrl.redact(address);
  }

  private String serverPlace(String place) {
    Matcher server = SERVER.matcher(place);
    if (!server.matches()) {
      throw invalid("it must go on with //host:port/database");
    }
    if (server.group(2) != null) {
      String[] login = server.group(2).split(":", 2);
      if (login[0].contains("/") || server.group(2).matches("(?is).*[;&]\\s*password\\s*=.*")) {
        throw invalid(MISPLACED_OPTIONS);
      }
      set("user", typed.decode(login[0].strip()));
      if (login.length == 2) {
        set("password", typed.decode(login[1]));
      }
    }
    String hosts = server.group(3).replaceAll("\\s", "");
    // MySQL's and MariaDB's address=(host=...) form is left to their drivers.
    if (!hosts.contains("(") && !hosts.isEmpty()) {
      typed.hosts(hosts, 1);
    }
    String database = server.group(4).replaceAll("^/|[/\\s]+$", "").strip();
    if (database.matches("(?s).*[/;&=].*")) {
      throw invalid(MISPLACED_OPTIONS);
    }
    return server.group(1).toLowerCase(Locale.ROOT) + hosts + "/" + typed.path(database);
  }

  private void addOption(String option) {
    if (option.isBlank()) {
      return;
    }
    String[] pair = option.split("=", 2);
    String name = pair[0].strip();
    String lowerName = name.toLowerCase(Locale.ROOT);
    if (pair.length == 1 && !List.of("ssl", "permitmysqlscheme").contains(lowerName)) {
      // The name is not shown, since it may be the tail of a password.
      throw invalid("each option must be name=value. Is there a separator in the password?");
    }
    String value = pair.length == 1 ? "true" : rules.unescape().apply(typed, pair[1].strip());
    if (lowerName.equals("repeatguardtable")) {
      table = table.withName(table.name().named(value));
    } else if (lowerName.equals("repeatguardschema")) {
      table = table.withName(table.name().in(value));
    } else if (lowerName.equals("repeatguardcreatetable")) {
      table = table.withCreate(flag("repeatguardCreateTable", value));
    } else if (lowerName.equals("accept-loss")) {
      table = table.withLossAccepted(flag("accept-loss", value));
    } else if (lowerName.startsWith("repeatguard")) {
      throw invalid(
          "the provider's own options are repeatguardTable, repeatguardSchema, repeatguardCreateTable and accept-loss");
    } else {
      set(List.of("user", "password", "ssl").contains(lowerName) ? lowerName : name, value);
    }
  }

  private boolean flag(String name, String value) {
    if (!value.matches("(?i)true|false")) {
      throw invalid("the option " + name + " must be true or false");
    }
    return Boolean.parseBoolean(value);
  }
}
