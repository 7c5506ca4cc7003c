package io.github.repeatguard.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.function.Predicate.not;

import io.github.repeatguard.jdbc.Dialect.Outside;
import io.github.repeatguard.jdbc.Row.Uncommitted;
import io.github.repeatguard.spi.Command;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides some acquires in a caller's transaction. New keys take one insert. The others go round:
 * their rows are read, and then they are answered, inserted or taken over.
 */
final class JoinedAcquires {
  private interface Write {
    Map<String, Row> run(List<UpsertRow> rows) throws SQLException;
  }

  private final Dialect dialect;
  private final Connection db;
  private final ReadFirst readFirst;
  private final Outside quickly;
  private final Outside patiently;
  private final Deadline deadline = new Deadline();

  /**
   * After this time, a free row that stays locked counts as taken. On InnoDB two duplicates can
   * each keep the other from it, so one must give up before the other.
   */
  private final long patienceMillis = ThreadLocalRandom.current().nextLong(300, 1300);

  JoinedAcquires(
      Dialect dialect, Connection db, ReadFirst readFirst, Outside quickly, Outside patiently) {
    this.dialect = dialect;
    this.db = db;
    this.readFirst = readFirst;
    this.quickly = quickly;
    this.patiently = patiently;
  }

  void run(List<Command> acquires) throws SQLException {
    List<Command> open = acquires;
    Map<String, Row> seen =
        readFirst.inTransactions.isOn()
            ? dialect.latest(db, Batches.keys(open), quickly)
            : Map.of();
    for (int round = 0; ; round++) {
      List<Command> absent = new ArrayList<>();
      List<Command> free = new ArrayList<>();
      for (Command command : open) {
        Row row = seen.getOrDefault(command.key(), Row.ABSENT);
        if (!row.answers(command)) {
          (row.entry() == null && row.expiry() == 0 ? absent : free).add(command);
        }
      }
      boolean again = round > 0;
      Map<String, Row> after = new HashMap<>();
      write(absent, rows -> dialect.insert(db, rows, again), seen, after);
      write(free, rows -> dialect.takeOver(db, rows), seen, after);
      if (!again) {
        if (absent.size() == acquires.size() && haveWon(acquires)) {
          readFirst.inTransactions.metNewKeys(acquires.size());
          return;
        }
        readFirst.metDuplicate();
      }
      open = open.stream().filter(not(Command::isAnswered)).toList();
      if (open.isEmpty()) {
        return;
      } else if (round > 3 && deadline.elapsedMillis() > Deadline.TOTAL_MILLIS) {
        throw new SQLTimeoutException(
            "Another transaction keeps the place of "
                + open.get(0).key()
                + dialect.sql(" in {table} locked"));
      } else if (round > 1) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(Math.min(round, 20)));
      }
      List<String> keys = Batches.keys(open);
      seen =
          after.keySet().containsAll(keys)
              ? after
              : dialect.latest(db, keys, again ? patiently : quickly);
    }
  }

  private static boolean haveWon(List<Command> acquires) {
    for (Command acquire : acquires) {
      if (!acquire.isAnswered() || !acquire.entry().equals(acquire.live())) {
        return false;
      }
    }
    return true;
  }

  /**
   * Answers the commands whose rows are live after the write, and those that it shows to be another
   * transaction's. One locked row fails a whole statement, so the statements shrink while they fail
   * and grow while they succeed.
   */
  private void write(
      List<Command> commands, Write write, Map<String, Row> seen, Map<String, Row> after)
      throws SQLException {
    int size = commands.size();
    for (int from = 0; from < commands.size(); ) {
      List<Command> some = commands.subList(from, Math.min(commands.size(), from + size));
      try {
        Map<String, Row> rows = write.run(UpsertRow.of(some));
        after.putAll(rows);
        some.forEach(command -> rows.getOrDefault(command.key(), Row.ABSENT).answers(command));
        size = some.size() * 2;
      } catch (SQLException e) {
        if (dialect.kindOf(e) != FailureKind.LOCKED) {
          throw e;
        } else if (some.stream().noneMatch(command -> isTakenIfLocked(seen, command))) {
          size = some.size();
        } else if (some.size() > 1) {
          size = some.size() / 2;
          continue;
        } else {
          Row.ABSENT.with(Uncommitted.YES).answer(some.get(0));
        }
      }
      from += some.size();
    }
  }

  private boolean isTakenIfLocked(Map<String, Row> seen, Command command) {
    Row row = seen.getOrDefault(command.key(), Row.ABSENT);
    return row.uncommitted() == Uncommitted.POSSIBLY
        || (row.entry() != null && deadline.elapsedMillis() > patienceMillis);
  }
}
