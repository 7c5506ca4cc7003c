package io.github.repeatguard.shop;

import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Jdbi;

/** The orders and what became of each payment request, in the database that both servers share. */
final class Ledger {
  enum Result {
    CHARGED,
    REPLAYED,
    REFUSED
  }

  /** An order keeps its form token, so that its form is the same however often it is loaded. */
  record Order(int number, boolean guarded, String token) {}

  record Line(int order, boolean guarded, String server, Result result) {}

  private final Jdbi database;

  Ledger(String url) {
    database = Jdbi.create(url);
    database.useHandle(
        handle -> {
          handle.execute(
              """
              create table orders (
                number int generated always as identity (start with 1001) primary key,
                visitor varchar(36), guarded boolean, token varchar(255))
              """);
          handle.execute(
              """
              create table ledger (
                id bigint generated always as identity primary key, visitor varchar(36),
                order_number int, guarded boolean, server varchar(1), result varchar(8))
              """);
        });
  }

  /** Returns the new order's number. */
  int newOrder(String visitor, boolean guarded, String token) {
    return database.withHandle(
        handle ->
            handle
                .select(
                    "select number from final table (insert into orders values (default, ?, ?, ?))",
                    visitor,
                    guarded,
                    token)
                .mapTo(Integer.class)
                .one());
  }

  Optional<Order> orderOf(String visitor, int number) {
    return database.withHandle(
        handle ->
            handle
                .select("select * from orders where visitor = ? and number = ?", visitor, number)
                .map(
                    (row, context) ->
                        new Order(number, row.getBoolean("guarded"), row.getString("token")))
                .findOne());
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
