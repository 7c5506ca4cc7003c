package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.JoinableLockProvider;
import io.github.repeatguard.spi.UnreadableEntryException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a statement showed of one key.
 *
 * @param entry null if there is no row, or if a live row is unreadable
 * @param mark what the dialect selects to tell who wrote the row
 */
record Row(@Nullable Entry entry, long expiry, boolean live, String mark, Uncommitted uncommitted) {
  /** Whether another, open transaction has written the key. A live row never has such a write. */
  enum Uncommitted {
    NO,
    /** It has if a write meets a lock. */
    POSSIBLY,
    YES
  }

  static final Row ABSENT = new Row(null, 0, false, "", Uncommitted.NO);

  static Row written(Entry entry) {
    return new Row(entry, Long.MAX_VALUE, true, "", Uncommitted.NO);
  }

  /** Runs a statement, and reads the rows of all its results. */
  static Map<String, Row> from(PreparedStatement statement) throws SQLException {
    Map<String, Row> rows = new HashMap<>();
    for (boolean isQuery = statement.execute();
        isQuery || statement.getUpdateCount() != -1;
        isQuery = statement.getMoreResults()) {
      if (isQuery) {
        rows.putAll(from(statement.getResultSet()));
      }
    }
    return rows;
  }

  /**
   * Reads {@link Dialect#COLUMNS}. They may be followed by the time and the mark, and then by the
   * name of an {@link Uncommitted}. Without the time, any positive expiry is live.
   */
  static Map<String, Row> from(ResultSet result) throws SQLException {
    Map<String, Row> rows = new HashMap<>();
    int columns = result.getMetaData().getColumnCount();
    while (result.next()) {
      String token = result.getString(2);
      byte[] payload = result.getBytes(3);
      long expiry = result.getLong(4);
      boolean dated = !result.wasNull();
      rows.put(
          result.getString(1),
          new Row(
              token != null && payload != null && dated ? new Entry(token, payload) : null,
              expiry,
              !dated || expiry >= (columns > 4 ? result.getLong(5) : 1),
              columns > 4 ? Objects.toString(result.getString(6), "") : "",
              columns > 6 ? Uncommitted.valueOf(result.getString(7)) : Uncommitted.NO));
    }
    return rows;
  }

  /** Returns whether the row has expired, and no call has marked it as free yet. */
  boolean isExpired() {
    return !live && expiry > 0;
  }

  boolean isUncommitted() {
    return uncommitted == Uncommitted.YES;
  }

  boolean isSameAs(@Nullable Row other) {
    return other != null && expiry == other.expiry && Objects.equals(entry, other.entry);
  }

  boolean hasToken(String token) {
    return entry != null && entry.token().equals(token);
  }

  Row with(Uncommitted state) {
    return new Row(entry, expiry, live && state == Uncommitted.NO, mark, state);
  }

  /** Returns the row as its own transaction sees it: live until released, whatever its TTL. */
  Row asOwn() {
    return new Row(entry, expiry, expiry > 0, mark, Uncommitted.NO);
  }

  /** Answers a command that needs no write in view of this row, and returns whether it did. */
  boolean answers(Command command) {
    boolean needsWrite =
        switch (command.kind()) {
          case ACQUIRE -> !live;
          case READ -> isExpired();
          case REPLACE, RELEASE -> isExpired() || (live && hasToken(command.token()));
        };
    if (needsWrite && !isUncommitted()) {
      return false;
    }
    answer(command);
    return true;
  }

  /** Answers a command after which this is the key's row. */
  void answer(Command command) {
    if (live && entry == null) {
      command.fail(
          new UnreadableEntryException(
              "its row has a null column, so something else wrote it. Delete the row, or give"
                  + " RepeatGuard a table of its own."));
      return;
    }
    switch (command.kind()) {
      case ACQUIRE -> command.answerLive(live ? entry : JoinableLockProvider.UNCOMMITTED);
      case READ -> command.answerLive(live ? entry : null);
      case REPLACE -> command.answerApplied(live && hasToken(command.entry().token()));
      case RELEASE -> command.answerApplied(true);
    }
  }
}
