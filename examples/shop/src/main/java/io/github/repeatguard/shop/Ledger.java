package io.github.repeatguard.shop;

import java.util.List;
import org.jdbi.v3.core.Jdbi;

/** What became of each payment request, in the database that both servers share. */
final class Ledger {
  enum Result {
    CHARGED,
    REPLAYED,
    REFUSED
  }

  record Line(int order, boolean guarded, String server, Result result) {}

  private final Jdbi database;

  Ledger(String url) {
    database = Jdbi.create(url);
    database.useHandle(
        handle -> {
          handle.execute("create sequence orders start with 1001");
          handle.execute(
              """
              create table ledger (
                id bigint generated always as identity primary key, visitor varchar(36),
                order_number int, guarded boolean, server varchar(1), result varchar(8))
              """);
        });
  }

  int newOrder() {
    return database.withHandle(
        handle -> handle.select("select next value for orders").mapTo(Integer.class).one());
  }

  void add(String visitor, Line line) {
    database.useHandle(
        handle ->
            handle.execute(
                "insert into ledger values (default, ?, ?, ?, ?, ?)",
                visitor,
                line.order,
                line.guarded,
                line.server,
                line.result.name()));
  }

  /** Returns a visitor's lines, the oldest first. */
  List<Line> linesOf(String visitor) {
    return database.withHandle(
        handle ->
            handle
                .select("select * from ledger where visitor = ? order by id", visitor)
                .map(
                    (row, context) ->
                        new Line(
                            row.getInt("order_number"),
                            row.getBoolean("guarded"),
                            row.getString("server"),
                            Result.valueOf(row.getString("result"))))
                .list());
  }
}
