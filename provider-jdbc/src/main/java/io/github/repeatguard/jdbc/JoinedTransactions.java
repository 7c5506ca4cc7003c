package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Checks callers' connections, and runs commands in their transactions. */
final class JoinedTransactions {
  /** Below 1,000, where MariaDB turns an IN list into a join and may lock other rows. */
  private static final int MAX_COMMANDS = 900;

  private static final int MAX_BYTES = 1024 * 1024;
  private static final long QUICK_READ_MILLIS = 250;
  private static final long NO_QUICK_READS_NANOS = TimeUnit.SECONDS.toNanos(5);

  /**
   * The database that the provider's own connections lead to.
   *
   * @param qualified names the table with its schema, whichever one a caller's connection is in
   * @param driverType the class of a connection inside the pool's wrapper
   */
  private record Home(
      Dialect own, Dialect qualified, String family, String identity, Class<?> driverType) {}

  private final Database database;
  private final ReadFirst readFirst;

  /** The drivers' connections that are known to lead home. */
  private final Set<Object> verified =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private volatile @Nullable Home home;
  private volatile long quickReadsFrom = System.nanoTime();

  JoinedTransactions(Database database, ReadFirst readFirst) {
    this.database = database;
    this.readFirst = readFirst;
  }

  void check(Connection db) throws SQLException {
    if (db.getAutoCommit()) {
      throw new IllegalArgumentException(
          "The connection is in auto-commit, so the key would commit apart from the work. Call setAutoCommit(false) first.");
    } else if (db.isReadOnly()) {
      throw new IllegalArgumentException("The connection is read-only, so it cannot record a key.");
    }
    Home known = home();
    Object physical = db.isWrapperFor(known.driverType()) ? db.unwrap(known.driverType()) : db;
    if (!verified.contains(physical)) {
      if (!leadsHome(db, known)) {
        throw new IllegalArgumentException(
            "The connection leads to another database than the guard's store. A key can only commit with work in its own database.");
      }
      known.own().requireJoinable(db);
      verified.add(physical);
    }
  }

  void send(Connection db, List<Command> commands) throws SQLException {
    Dialect dialect = home().qualified();
    try {
      if (commands.size() == 1) {
        sendPart(dialect, db, commands);
        return;
      }
      List<Command> sorted = new ArrayList<>(commands);
      sorted.sort(Comparator.comparing(Command::kind).thenComparing(Command::key));
      for (int from = 0, to; from < sorted.size(); from = to) {
        to = endOfPart(sorted, from);
        sendPart(dialect, db, sorted.subList(from, to));
      }
    } catch (SQLException e) {
      if (dialect.kindOf(e) == FailureKind.TABLE) {
        // The next call checks the table, and creates it or says what is wrong.
        home = null;
        database.checkTableAgain();
      }
      throw e;
    }
  }

  private boolean leadsHome(Connection db, Home known) throws SQLException {
    // Another product would fail on the question, and that could end the caller's transaction.
    if (!Dialect.familyOf(db).equals(known.family())) {
      return false;
    }
    String identity = known.own().identity(db);
    // A restart or a failover changes the identity.
    return identity.equals(known.identity()) || identity.equals(findHome().identity());
  }

  private Home home() {
    Home known = home;
    return known != null ? known : findHome();
  }

  private Home findHome() {
    Home found =
        database.runForCaller(
            (own, handle) -> {
              Connection connection = handle.getConnection();
              TableName name = own.table.inQuoted(own.schema(handle));
              return new Home(
                  own,
                  Dialect.of(connection, name, false),
                  Dialect.familyOf(connection),
                  own.identity(connection),
                  connection.unwrap(Connection.class).getClass());
            },
            Deadline.TOTAL_MILLIS);
    readFirst.start(found.own());
    home = found;
    return found;
  }

  /** A part has commands of one kind, and fits one statement. */
  private static int endOfPart(List<Command> sorted, int from) {
    Kind kind = sorted.get(from).kind();
    int to = from;
    for (int bytes = 0;
        to < sorted.size()
            && to - from < MAX_COMMANDS
            && bytes < MAX_BYTES
            && sorted.get(to).kind() == kind;
        to++) {
      bytes += UpsertRow.of(sorted.get(to)).entry().value().length;
    }
    return to;
  }

  private void sendPart(Dialect dialect, Connection db, List<Command> part) throws SQLException {
    Kind kind = part.get(0).kind();
    if (kind == Kind.ACQUIRE) {
      new JoinedAcquires(dialect, db, readFirst, this::readQuickly, database::readForCaller)
          .run(part);
      return;
    }
    Map<String, Row> rows =
        kind == Kind.READ
            ? dialect.latest(db, Batches.keys(part), database::readForCaller)
            : dialect.overwrite(db, UpsertRow.of(part));
    part.forEach(command -> rows.getOrDefault(command.key(), Row.ABSENT).answer(command));
  }

  /** The callers' transactions may hold every connection of a borrowed pool. */
  private @Nullable Map<String, Row> readQuickly(List<String> keys) {
    if (System.nanoTime() - quickReadsFrom < 0) {
      return null;
    }
    try {
      return database.runForCaller(
          (dialect, handle) -> dialect.readWithUncommitted(handle.getConnection(), keys, true),
          QUICK_READ_MILLIS);
    } catch (StoreException e) {
      quickReadsFrom = System.nanoTime() + NO_QUICK_READS_NANOS;
      return null;
    }
  }
}
