package io.github.repeatguard.jdbc;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Applies batches of commands, and keeps a row that the database refuses from failing the rest. */
record Batches(Database database) {
  void send(List<Command> batch) {
    // Every client locks rows in this order, so no two batches wait for each other.
    write(batch.stream().map(UpsertRow::of).sorted(Comparator.comparing(UpsertRow::key)).toList());
  }

  private void write(List<UpsertRow> rows) {
    try {
      Map<String, Entry> live =
          database.run(
              (dialect, handle) -> dialect.upsert(handle, rows),
              rows.stream().map(UpsertRow::command).toList());
      rows.forEach(row -> row.answer(live.get(row.key())));
    } catch (StoreException e) {
      if (rows.size() > 1 && database.kindOf(e.getCause()) == FailureKind.ROW) {
        write(rows.subList(0, rows.size() / 2));
        write(rows.subList(rows.size() / 2, rows.size()));
      } else {
        rows.forEach(row -> row.command().fail(e));
      }
    }
  }
}
