package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.StoreUrl;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** Takes passwords out of exceptions. Drivers and pools quote a URL that they cannot use. */
final class Redaction {
  /** A password may hold spaces, so the rest of the line goes with it. */
  private static final Pattern URL = Pattern.compile("(?i)jdbc:[a-z0-9]+:.*");

  private static final Pattern PASSWORD = Pattern.compile("(?i)((?:password|pwd)\\d?\\s*=).*");
  private static final int MAX_DEPTH = 10;

  private Redaction() {}

  /** Returns the driver's own failure if it is clean, and otherwise a clean copy. */
  static SQLException of(Throwable thrown) {
    Throwable failure = thrown;
    // Jdbi's message lists the statement's arguments, which hold callers' results.
    while (failure instanceof JdbiException && failure.getCause() != null) {
      failure = failure.getCause();
    }
    return failure instanceof SQLException sql && isClean(sql, 0) ? sql : copy(failure, 0);
  }

  private static boolean isClean(@Nullable Throwable failure, int depth) {
    if (failure == null) {
      return true;
    }
    String text = failure.toString();
    boolean clean = depth < MAX_DEPTH && text.equals(redact(text));
    for (Throwable suppressed : failure.getSuppressed()) {
      clean = clean && isClean(suppressed, depth + 1);
    }
    return clean
        && isClean(failure.getCause(), depth + 1)
        && !(failure instanceof SQLException sql && !isClean(sql.getNextException(), depth + 1));
  }

  private static SQLException copy(Throwable failure, int depth) {
    String text = redact(failure.toString());
    SQLException copy =
        failure instanceof SQLException sql
            ? new SQLException(text, sql.getSQLState(), sql.getErrorCode())
            : new SQLException(text);
    copy.setStackTrace(failure.getStackTrace());
    Throwable cause = failure.getCause();
    if (cause != null && depth < MAX_DEPTH) {
      copy.initCause(isClean(cause, depth + 1) ? cause : copy(cause, depth + 1));
    }
    return copy;
  }

  private static String redact(String text) {
    String urls =
        URL.matcher(text).replaceAll(url -> Matcher.quoteReplacement(StoreUrl.redact(url.group())));
    return PASSWORD.matcher(urls).replaceAll("$1***");
  }

  /** Adds the deepest cause, since a pool's or driver's own message seldom names the trouble. */
  static String describe(SQLException failure) {
    Throwable root = failure;
    for (Throwable cause = root.getCause(); cause != null; cause = cause.getCause()) {
      root = cause;
    }
    return failure.getMessage() + (failure.getCause() == null ? "" : " (" + root + ")");
  }
}
