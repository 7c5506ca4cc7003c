package io.github.repeatguard.jdbc;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A name that is safe to write into SQL. */
record TableName(@Nullable String schema, String table) {
  static final TableName DEFAULT = new TableName(null, "repeatguard_entries");

  private static final Pattern PLAIN = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final String INDEX_SUFFIX = "_expiry";

  /** PostgreSQL cuts longer names short without an error. */
  private static final int MAX_LENGTH = 63;

  TableName named(String name) {
    return new TableName(schema, plain("table", name, MAX_LENGTH - INDEX_SUFFIX.length()));
  }

  TableName in(String name) {
    return new TableName(plain("schema", name, MAX_LENGTH), table);
  }

  /** Takes a name that the database gave, and that is already quoted. */
  TableName inQuoted(String schema) {
    return new TableName(schema, table);
  }

  String qualified() {
    return schema == null ? table : schema + "." + table;
  }

  String index() {
    return table + INDEX_SUFFIX;
  }

  private static String plain(String what, String name, int maxLength) {
    String stripped = name.strip();
    if (stripped.length() > maxLength || !PLAIN.matcher(stripped).matches()) {
      // Not quoted, since a mistyped URL can put a password here.
      throw new IllegalArgumentException(
          "The %s name must be 1 to %d letters, digits or underscores, and not start with a digit."
                  .formatted(what, maxLength)
              + " Table and schema are separate settings.");
    }
    return stripped;
  }
}
