package io.github.repeatguard.jdbc;

import static java.util.function.Predicate.not;

import io.github.repeatguard.jdbc.Row.Uncommitted;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.StoreException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Applies batches of commands on the provider's own connections. A row that is locked, or that the
 * database refuses, is set apart from the rest of its batch.
 */
final class Batches {
  private final Database database;
  private final ReadFirst readFirst;
  private final LockedRows lockedRows;

  Batches(Database database, ReadFirst readFirst) {
    this.database = database;
    this.readFirst = readFirst;
    this.lockedRows = new LockedRows(database::start, this::retry);
  }

  void send(List<Command> batch) {
    List<Command> commands = new ArrayList<>(batch);
    // Every client locks rows in this order, so no two batches wait for each other.
    commands.sort(Comparator.comparing(Command::key));
    if (!readFirst.outside.isOn()) {
      read(ofKind(Kind.READ, commands));
    } else if (readWithUncommitted(commands).values().stream().noneMatch(Row::isUncommitted)) {
      readFirst.outside.metNewKeys(commands.size());
    }
    write(commands, null).forEach(lockedRows::add);
  }

  boolean isUncommitted(String key) {
    List<String> keys = List.of(key);
    Uncommitted state = database.readForCaller(keys).getOrDefault(key, Row.ABSENT).uncommitted();
    readFirst.start(database.dialect());
    if (state != Uncommitted.POSSIBLY) {
      return state == Uncommitted.YES;
    }
    try {
      List<UpsertRow> harmless = List.of(UpsertRow.of(Command.read(key)));
      database.runForCaller(
          (dialect, handle) -> dialect.upsert(handle, harmless, true), Deadline.TOTAL_MILLIS);
      return false;
    } catch (StoreException e) {
      if (database.kindOf(e.getCause()) == FailureKind.LOCKED) {
        return true;
      }
      throw e;
    }
  }

  /** Leaves the reads that found an expired entry, since they must mark it as free. */
  private void read(List<Command> reads) {
    answerFrom((dialect, handle) -> dialect.read(handle.getConnection(), keys(reads)), reads);
  }

  private Map<String, Row> readWithUncommitted(List<Command> commands) {
    boolean forAcquires = commands.stream().allMatch(command -> command.kind() == Kind.ACQUIRE);
    return answerFrom(
        (dialect, handle) ->
            dialect.readWithUncommitted(handle.getConnection(), keys(commands), forAcquires),
        commands);
  }

  /** Answers the commands that need no write, and returns the rows. */
  private Map<String, Row> answerFrom(Table.Work<Map<String, Row>> read, List<Command> commands) {
    try {
      Map<String, Row> rows = commands.isEmpty() ? Map.of() : database.run(read, commands);
      commands.forEach(command -> rows.getOrDefault(command.key(), Row.ABSENT).answers(command));
      return rows;
    } catch (StoreException e) {
      commands.forEach(command -> command.fail(e));
      return Map.of();
    }
  }

  private void retry(List<Command> commands) {
    Map<String, Row> seen = readWithUncommitted(commands);
    commands.forEach(command -> write(List.of(command), seen));
  }

  /**
   * Returns the commands whose rows are locked by something else than a caller's transaction.
   *
   * @param seen the rows, if they have been read after a try that met a lock
   */
  private List<Command> write(List<Command> all, @Nullable Map<String, Row> seen) {
    List<Command> commands = all.stream().filter(not(Command::isAnswered)).toList();
    if (commands.isEmpty()) {
      return commands;
    }
    try {
      List<UpsertRow> rows = UpsertRow.of(commands);
      Map<String, Row> after =
          database.run((dialect, handle) -> dialect.upsert(handle, rows, seen != null), commands);
      commands.forEach(command -> answer(command, after.getOrDefault(command.key(), Row.ABSENT)));
    } catch (StoreException e) {
      FailureKind kind = database.kindOf(e.getCause());
      if (kind == FailureKind.LOCKED && seen == null) {
        Map<String, Row> rows = readWithUncommitted(commands);
        if (rows.values().stream().anyMatch(Row::isUncommitted)) {
          readFirst.metUncommitted();
        }
        return write(commands, rows);
      } else if (commands.size() > 1 && (kind == FailureKind.LOCKED || kind == FailureKind.ROW)) {
        int half = commands.size() / 2;
        List<Command> locked = new ArrayList<>(write(commands.subList(0, half), seen));
        locked.addAll(write(commands.subList(half, commands.size()), seen));
        return locked;
      } else if (kind == FailureKind.LOCKED && seen != null) {
        Row row = seen.getOrDefault(commands.get(0).key(), Row.ABSENT);
        if (row.uncommitted() != Uncommitted.POSSIBLY) {
          return commands;
        }
        row.answer(commands.get(0));
      } else {
        commands.forEach(command -> command.fail(e));
      }
    }
    return List.of();
  }

  private static void answer(Command command, Row after) {
    if (command.kind() == Kind.ACQUIRE && !after.live()) {
      command.fail(new StoreException("the table did not keep the row; check its definition"));
    } else {
      after.answer(command);
    }
  }

  private static List<Command> ofKind(Kind kind, List<Command> commands) {
    return commands.stream().filter(command -> command.kind() == kind).toList();
  }

  static List<String> keys(List<Command> commands) {
    return commands.stream().map(Command::key).toList();
  }
}
